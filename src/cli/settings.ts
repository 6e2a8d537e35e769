/** `scanlens settings`: lists every setting that --set accepts, with its default and its range. */
import { DEFAULT_SETTINGS, SETTING_NAMES, SETTINGS, showSetting } from "../settings/settings";
import type { Command } from "./command";
import { print, wrapped } from "./terminal";

export const settings: Command = {
  summary: "list the settings, with their defaults",
  options: {},
  run() {
    for (const name of SETTING_NAMES) {
      const { description, values } = SETTINGS[name];
      print(`${name} = ${showSetting(DEFAULT_SETTINGS, name) || "''"}`);
      print(wrapped(`${description} Takes ${values.range}.`, "    "));
    }
    return 0;
  },
};
