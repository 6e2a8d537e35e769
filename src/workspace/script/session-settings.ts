/** The settings at one place in a script: defaults, then the server's, the editor's, SET, and the command line's. */
import { lackOf } from "../../settings/availability";
import type { DeviceProfile } from "../../settings/device";
import { isSetting, settingsFrom, type Assignment, type Assignments, type Settings } from "../../settings/settings";
import type { Of } from "../../sql/syntax";

export type { Assignments };

export interface Configuration {
  /** All that made the settings what they are, in order. */
  assignments: Assignments;
  settings: Settings;
  device: DeviceProfile;
  /** As SET gave it. Absent for UTC. */
  timeZone?: string;
  /** The SETs in force that are not among `settings`, but matter to a server: search_path, role, TimeZone. */
  unmodelled: Assignments;
}

/** A SET that is valid, but has no effect. `fix` is an assignment that would give it one. */
export interface Warning {
  text: string;
  fix?: Assignment;
}

interface OuterSettings {
  /** What a SET overrides, and what overrides a SET. */
  below: Assignments;
  above: Assignments;
  deviceOf: (settings: Settings) => DeviceProfile;
}

/** A name with no value has been set back to its default, which hides the scopes before it. */
type Scopes = Record<"system" | "session" | "local", ReadonlyMap<string, string | undefined>>;

const NONE: ReadonlyMap<string, string> = new Map();

export function isModelled(name: string): boolean {
  return isSetting(name) || name.startsWith("scanlens.");
}

/**
 * It is immutable, so a transaction can keep one to roll back to. The constructor throws SettingError for an invalid
 * setting.
 */
export class SessionSettings {
  readonly current: Configuration;

  constructor(
    private readonly surroundings: OuterSettings,
    private readonly scopes: Scopes = { system: NONE, session: NONE, local: NONE },
    /** Where only unmodelled settings differ, so that what is cached for these stays good. */
    same?: Configuration,
  ) {
    const session = withValues(new Map([...scopes.session, ...scopes.local]));
    const { below, above, deviceOf } = surroundings;
    const modelled = (all: Assignments): Assignments => all.filter(([name]) => isModelled(name));
    const assignments = [...modelled(withValues(scopes.system)), ...below, ...modelled(session), ...above];
    const settings = same?.settings ?? settingsFrom(assignments);
    const unmodelled = session.filter(([name]) => !isModelled(name));
    const timeZone = new Map([...withValues(scopes.system), ...session]).get("timezone");
    this.current = { assignments, settings, device: same?.device ?? deviceOf(settings), timeZone, unmodelled };
  }

  get searchPath(): string | undefined {
    const { system, session, local } = this.scopes;
    return new Map([...session, ...local]).get("search_path") ?? system.get("search_path");
  }

  with({ name, value, scope }: Of<"set">): SessionSettings {
    const changed = (old: Scopes["local"]): Scopes["local"] => (name === "all" ? NONE : new Map(old).set(name, value));
    const { system, session, local } = this.scopes;
    const changes: Record<keyof Scopes, Partial<Scopes>> = {
      system: { system: changed(system) },
      local: { local: changed(local) },
      // A SET also ends the SET LOCAL before it.
      session: {
        session: changed(session),
        local: new Map([...local].filter(([each]) => ![each, "all"].includes(name))),
      },
    };
    const same = name === "all" || isModelled(name) ? undefined : this.current;
    return new SessionSettings(this.surroundings, { ...this.scopes, ...changes[scope ?? "session"] }, same);
  }

  /** As the end of a transaction leaves them. */
  withoutLocal(): SessionSettings {
    return this.scopes.local.size === 0
      ? this
      : new SessionSettings(this.surroundings, { ...this.scopes, local: NONE });
  }

  /** As a new session has them. The search path stays, since a snapshot gives the role's with a SET. */
  reconnected(): SessionSettings {
    const session = new Map([["search_path", this.scopes.session.get("search_path")]]);
    return new SessionSettings(this.surroundings, { ...this.scopes, session, local: NONE });
  }

  /** Why setting this has no effect on the simulated server, if it has none. */
  warningOn(name: string): Warning | undefined {
    return isModelled(name) ? lackOf(this.current.settings, name) : undefined;
  }
}

function withValues(scope: Scopes["local"]): Assignment[] {
  return [...scope].flatMap(([name, value]): Assignment[] => (value === undefined ? [] : [[name, value]]));
}
