/** Reading, changing and showing settings. */
import { SettingError } from "./error";
import { SERVERS, type Server } from "./servers";
import { suggestion } from "./suggestion";
import { SETTINGS, type Setting } from "./table";

export { SETTINGS, SettingError, type Server, type Setting };

export type SettingName = keyof typeof SETTINGS;

/** Values are in each setting's base unit: work_mem in kB, shared_buffers in blocks, times in µs. */
export type Settings = { readonly [Name in SettingName]: (typeof SETTINGS)[Name]["default"] };

export const SETTING_NAMES = Object.keys(SETTINGS) as readonly SettingName[];

export const DEFAULT_SETTINGS = Object.fromEntries(
  SETTING_NAMES.map((name) => [name, SETTINGS[name].default]),
) as Settings;

/** The name must be in lower case. */
export function isSetting(name: string): name is SettingName {
  return Object.hasOwn(SETTINGS, name);
}

export function withSetting(settings: Settings, name: string, text: string): Settings {
  const key = name.toLowerCase();
  if (!isSetting(key)) throw new SettingError(`unknown setting "${name}"${nearestSetting(key)}`);
  const { values } = SETTINGS[key];
  const value = values.parse(text.trim());
  if (value === undefined) throw new SettingError(`invalid value "${text}" for ${key}: it must be ${values.range}`);
  return { ...settings, [key]: value };
}

export type Assignments = readonly (readonly [name: string, value: string])[];

/** The defaults, changed in order. */
export function settingsFrom(assignments: Assignments): Settings {
  return assignments.reduce((settings, [name, value]) => withSetting(settings, name, value), DEFAULT_SETTINGS);
}

function nearestSetting(name: string): string {
  return suggestion(name, SETTING_NAMES) || suggestion(`scanlens.${name}`, SETTING_NAMES);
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
