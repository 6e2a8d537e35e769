/** What to tell a user who sets something that the chosen server lacks. */
import {
  hasSetting,
  isSetting,
  resolveServer,
  SERVERS,
  SettingError,
  SETTINGS,
  type Assignment,
  type Assignments,
  type Settings,
} from "./settings";
import { alternatives } from "./values";

export interface Lack {
  name: string;
  text: string;
  /** Switches to the first server that has the setting. */
  fix: Assignment;
}

export function lackOf(settings: Settings, typed: string): Lack | undefined {
  const name = typed.toLowerCase();
  if (!isSetting(name) || hasSetting(settings, name)) return undefined;
  const { versions, neon } = SETTINGS[name];
  const [first] = versions;
  const { label, unreleased } = resolveServer(settings);
  const servers = versions.map((server) => (SERVERS[server].unreleased ? `${server} (unreleased)` : server));
  const remedies = [
    ...(first ? [`scanlens.server = ${alternatives(servers)}`] : []),
    ...(neon ? ["scanlens.device = neon"] : []),
  ];
  return {
    name,
    text: `${unreleased ? "The " : ""}${label} has no ${name}; it needs ${remedies.join(", or ")}`,
    fix: first ? ["scanlens.server", first] : ["scanlens.device", "neon"],
  };
}

/** One for each assignment that has no effect. */
export function lacksOf(settings: Settings, assignments: Assignments): Lack[] {
  return [...new Set(assignments.map(([name]) => name.toLowerCase()))].flatMap((name) => lackOf(settings, name) ?? []);
}

/** Throws for what a real server would refuse. It accepts any name that has a prefix, as ours do. */
export function refuseLacking(settings: Settings, assignments: Assignments): void {
  const lack = lacksOf(settings, assignments).find(({ name }) => !name.includes("."));
  if (lack) throw new SettingError(lack.text);
}
