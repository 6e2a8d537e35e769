/** The settings table as VS Code's settings. `npm run settings` writes them into package.json. */
import {
  DEFAULT_SETTINGS,
  SETTING_NAMES,
  SETTINGS,
  showSetting,
  type Setting,
  type SettingName,
} from "../../settings/settings";

type Schema = Record<string, unknown>;

export const LENS_KEY = "scanlens.codeLens";

export const SCHEMA_KEY = "scanlens.schema";
export const CONNECTION_KEY = "scanlens.connection";
export const TIMEOUT_KEY = "scanlens.timeout";

/** Those that are not inputs of the model. */
const EDITOR_SETTINGS: Record<string, Schema> = {
  [LENS_KEY]: { type: "boolean", default: true, description: "Show a prediction above each query." },
  [SCHEMA_KEY]: {
    type: "array",
    items: { type: "string" },
    default: [],
    description:
      "Files that describe the database, as globs or folders in the workspace: dumps, snapshots, migrations and hints. They are read in this order, before each document.",
  },
  [CONNECTION_KEY]: {
    type: "string",
    default: "",
    description:
      "The server for Import and Measure: a URL, key=value pairs or service=name. Leave the password out; Scanlens asks for it.",
  },
  [TIMEOUT_KEY]: {
    type: "integer",
    minimum: 1,
    default: 30,
    description: "The limit for each statement on the server, in seconds.",
  },
};

export function editorKey(name: SettingName): string {
  return name.startsWith("scanlens.") ? name : `scanlens.postgres.${name}`;
}

export function contributedConfiguration(): { title: string; properties: Record<string, Schema> }[] {
  const ours = SETTING_NAMES.filter((name) => editorKey(name) === name);
  const theirs = SETTING_NAMES.filter((name) => !ours.includes(name));
  return [
    {
      title: "Scanlens",
      properties: {
        ...Object.fromEntries(Object.entries(EDITOR_SETTINGS).map(([key, own]) => [key, { order: 0, ...own }])),
        ...properties(ours),
      },
    },
    { title: "PostgreSQL I/O", properties: properties(theirs.filter((name) => SETTINGS[name].io)) },
    { title: "PostgreSQL planner and memory", properties: properties(theirs.filter((name) => !SETTINGS[name].io)) },
  ];
}

function properties(names: SettingName[]): Record<string, Schema> {
  return Object.fromEntries(names.map((name, index) => [editorKey(name), { order: index + 1, ...schema(name) }]));
}

function schema(name: SettingName): Schema {
  const { values, description, default: initial }: Setting<unknown> = SETTINGS[name];
  const shown = showSetting(DEFAULT_SETTINGS, name);
  if (values.type === "boolean") return { type: "boolean", default: initial, description };
  if (values.type === "enum") return { type: "string", enum: values.choices, default: shown, description };
  // A number with a unit is written as in postgresql.conf: "128MB".
  if (values.type === "string" || values.unit) {
    const explained = `${description} It must be ${values.range}.`;
    return { type: "string", examples: values.choices, default: shown, description: explained };
  }
  const type = values.type === "integer" ? "integer" : "number";
  const maximum = values.max === Number.MAX_VALUE ? undefined : values.max;
  return { type, minimum: values.min, maximum, default: initial, description };
}
