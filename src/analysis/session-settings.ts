/** The settings at one place in a script: defaults, then the editor's, then SET, then the command line's. */
import type { DeviceProfile } from "../settings/device";
import { DEFAULT_SETTINGS, isSetting, withSetting, type Settings } from "../settings/settings";

export type Assignments = readonly (readonly [name: string, value: string])[];

export class SessionSettings {
  current: Settings;
  device: DeviceProfile;
  private session: ReadonlyMap<string, string> = new Map();

  constructor(
    private readonly below: Assignments,
    private readonly above: Assignments,
    private readonly deviceOf: (settings: Settings) => DeviceProfile,
  ) {
    this.current = this.resolved(this.session);
    this.device = deviceOf(this.current);
  }

  /** No value means RESET. A wrong one throws SettingError, and changes nothing. */
  set(name: string, value: string | undefined): void {
    const key = name.toLowerCase();
    if (key !== "all" && !isSetting(key) && !key.startsWith("scanlens.")) return;
    const session = new Map(key === "all" ? [] : this.session);
    if (value === undefined) session.delete(key);
    else session.set(key, value);
    const current = this.resolved(session);
    [this.device, this.current, this.session] = [this.deviceOf(current), current, session];
  }

  private resolved(session: ReadonlyMap<string, string>): Settings {
    const all = [...this.below, ...session, ...this.above];
    return all.reduce((settings, [name, value]) => withSetting(settings, name, value), DEFAULT_SETTINGS);
  }
}
