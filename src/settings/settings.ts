/** Reading, changing and showing settings. */
import { SettingError } from "./error";
import { SERVER_NAMES, SERVERS, type Server, type ServerName } from "./servers";
import { suggestion } from "../common/suggestion";
import { SETTINGS, type Setting } from "./table";
import type { Values } from "./values";

export { SERVERS, SERVER_NAMES, SETTINGS, SettingError, type Server, type ServerName, type Setting };

export type SettingName = keyof typeof SETTINGS;

/** Values are in each setting's base unit: work_mem in kB, shared_buffers in blocks, our own times in µs. */
export type Settings = { readonly [Name in SettingName]: (typeof SETTINGS)[Name]["default"] };

export const SETTING_NAMES = Object.keys(SETTINGS) as readonly SettingName[];

export type Assignment = readonly [name: string, value: string];

export type Assignments = readonly Assignment[];

const DEFAULTS = new Map(
  SERVER_NAMES.map((server) => {
    const entries = SETTING_NAMES.map((name) => [
      name,
      SETTINGS[name].exceptions?.[server]?.default ?? SETTINGS[name].default,
    ]);
    return [server, { ...Object.fromEntries(entries), "scanlens.server": server } as Settings];
  }),
);

export function defaultsOf(server: ServerName): Settings {
  return DEFAULTS.get(server)!;
}

export const DEFAULT_SETTINGS = defaultsOf(SETTINGS["scanlens.server"].default);

/** The name must be in lower case. */
export function isSetting(name: string): name is SettingName {
  return Object.hasOwn(SETTINGS, name);
}

export function valuesOn(server: ServerName, name: SettingName): Values<unknown> {
  const { values, exceptions }: Setting<unknown> = SETTINGS[name];
  return exceptions?.[server]?.values ?? values;
}

/** Whether the server that these settings describe has the setting. */
export function hasSetting(settings: Settings, name: SettingName): boolean {
  const { versions, neon = false } = SETTINGS[name];
  return versions.includes(settings["scanlens.server"]) || (neon && isNeon(settings));
}

/** A setting that the server lacks is checked, and then ignored. Only `settingsFrom` brings a new server's defaults. */
export function withSetting(settings: Settings, name: string, text: string): Settings {
  return { ...settings, ...changesBy(settings, name, text) };
}

function changesBy(settings: Settings, name: string, text: string): Partial<Settings> {
  const key = name.toLowerCase();
  if (!isSetting(key)) throw new SettingError(`unknown setting "${name}"${nearestSetting(key)}`);
  const server = resolveServer(settings);
  const values = valuesOn(settings["scanlens.server"], key);
  const value = values.parse(text.trim());
  if (value === undefined) {
    const where = values === SETTINGS[key].values ? "" : ` on ${server.label}`;
    throw new SettingError(`invalid value "${text}" for ${key}${where}: it must be ${values.range}`);
  }
  if (!hasSetting(settings, key)) return {};
  return { [key]: value, ...Object.fromEntries(standsFor(server, key).map((each) => [each, value])) };
}

/** The settings that a real server knows this one by. From PostgreSQL 19, io_workers stands for two. */
export function standsFor(server: Server, name: SettingName): SettingName[] {
  return name === "io_workers" && server.sizesWorkerPool ? ["io_min_workers", "io_max_workers"] : [name];
}

/** The defaults of the server that is named last, changed in order. */
export function settingsFrom(assignments: Assignments): Settings {
  const choosesBuild = ([name]: Assignment): boolean => /^scanlens\.(server|device)$/i.test(name);
  const assign = (settings: Settings, [name, value]: Assignment): Settings =>
    Object.assign(settings, changesBy(settings, name, value));
  const build = assignments.filter(choosesBuild).reduce(assign, { ...DEFAULT_SETTINGS });
  const defaults = { ...defaultsOf(build["scanlens.server"]), "scanlens.device": build["scanlens.device"] };
  return assignments.filter((each) => !choosesBuild(each)).reduce(assign, defaults);
}

function nearestSetting(name: string): string {
  // The prefix is left out of the comparison, or every short name would be near one of ours.
  const ours = SETTING_NAMES.flatMap((each) => /^scanlens\.(.*)/.exec(each)?.[1] ?? []);
  return suggestion(name, SETTING_NAMES) || suggestion(name, ours, "scanlens.");
}

/** As SHOW prints it. `withSetting` reads it back. */
export function showSetting(settings: Settings, name: SettingName): string {
  const { values }: Setting<unknown> = SETTINGS[name];
  return values.show(settings[name]);
}

export function resolveServer(settings: Settings): Server {
  return SERVERS[settings["scanlens.server"]];
}

export function usesDirectIo(settings: Settings): boolean {
  return settings.debug_io_direct.includes("data");
}

/** Neon is a build of PostgreSQL as well as a device. */
export function isNeon(settings: Settings): boolean {
  return settings["scanlens.device"] === "neon";
}
