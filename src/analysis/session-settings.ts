/** The settings at one place in a script: defaults, then the server's, the editor's, SET, and the command line's. */
import { lackOf } from "../settings/availability";
import type { DeviceProfile } from "../settings/device";
import { isSetting, settingsFrom, type Assignment, type Assignments, type Settings } from "../settings/settings";

export type { Assignments };

export interface Configuration {
  /** All that made the settings what they are, in order. */
  assignments: Assignments;
  settings: Settings;
  device: DeviceProfile;
}

/** A SET that is valid, but has no effect. `fix` is an assignment that would give it one. */
export interface Warning {
  text: string;
  fix?: Assignment;
}

type Scope = "system" | "session";

export class SessionSettings {
  current: Configuration;
  private scopes: Record<Scope, ReadonlyMap<string, string>> = { system: new Map(), session: new Map() };

  constructor(
    private readonly below: Assignments,
    private readonly above: Assignments,
    private readonly deviceOf: (settings: Settings) => DeviceProfile,
  ) {
    this.current = this.resolved(this.scopes);
  }

  /** SET, or with "system" ALTER SYSTEM. No value means RESET. A wrong one throws SettingError, and changes nothing. */
  set(name: string, value: string | undefined, scope: Scope = "session"): Warning | undefined {
    const key = name.toLowerCase();
    if (key !== "all" && !isSetting(key) && !key.startsWith("scanlens.")) return undefined;
    const changed = new Map(key === "all" ? [] : this.scopes[scope]);
    if (value === undefined) changed.delete(key);
    else changed.set(key, value);
    const scopes = { ...this.scopes, [scope]: changed };
    [this.current, this.scopes] = [this.resolved(scopes), scopes];
    return value === undefined ? undefined : lackOf(this.current.settings, key);
  }

  private resolved({ system, session }: typeof this.scopes): Configuration {
    const assignments = [...system, ...this.below, ...session, ...this.above];
    const settings = settingsFrom(assignments);
    return { assignments, settings, device: this.deviceOf(settings) };
  }
}
