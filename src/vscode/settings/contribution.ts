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
export const APPLIED_KEY = "scanlens.appliedMigrations";
export const CONNECTION_KEY = "scanlens.connection";
export const TIMEOUT_KEY = "scanlens.timeout";
export const ALLOWED_FUNCTIONS_KEY = "scanlens.allowedFunctions";

/** Those that are not inputs of the model. */
const EDITOR_SETTINGS: Record<string, Schema> = {
  [LENS_KEY]: { type: "boolean", default: true, description: "Show a prediction above each query." },
  [SCHEMA_KEY]: {
    type: "array",
    items: { type: "string" },
    default: [],
    description:
      "Files that describe the database, as paths, folders or globs: dumps, snapshots, migrations and hints. They are read in this order, before each document.",
  },
  [APPLIED_KEY]: {
    type: "array",
    items: { type: "string" },
    default: [],
    description:
      "For each folder of migrations in scanlens.schema, the last file that the snapshot already holds. Later files are read after the snapshot. Import from Server sets it.",
  },
  [CONNECTION_KEY]: {
    type: "string",
    scope: "resource",
    default: "",
    description:
      "The server for Import and Measure: a URL, key=value pairs or service=name. Leave the password out; Scanlens asks for it.",
  },
  [ALLOWED_FUNCTIONS_KEY]: {
    type: "array",
    items: { type: "string" },
    default: [],
    description:
      "Volatile functions that Measure may run, as name or schema.name. A rollback may not undo what they do.",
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

/**
 * VS Code's settings editor deletes a value that equals the declared default. So no real value is declared as one, and
 * a user can set `cold` or `4MB` to overrule a measured run or a snapshot. A text box can show only "" as unset.
 */
export function unsetValue(name: SettingName): "" | null {
  const { values }: Setting<unknown> = SETTINGS[name];
  const isText = values.type === "string" || (values.type !== "enum" && values.unit !== undefined);
  return isText && values.parse("") === undefined ? "" : null;
}

function schema(name: SettingName): Schema {
  const { values, description }: Setting<unknown> = SETTINGS[name];
  const unset = unsetValue(name);
  const fallback = `The default is ${showSetting(DEFAULT_SETTINGS, name) || "empty"}.`;
  const common = { default: unset, description: `${description} ${fallback}` };
  const oneOf = (type: string, choices: readonly unknown[], labels: readonly string[]): Schema => ({
    type: [type, "null"],
    enum: [null, ...choices],
    enumItemLabels: ["not set", ...labels],
    ...common,
  });
  // A number with a unit is written as in postgresql.conf: "128MB".
  if (unset === "") {
    const explained = `${description} It must be ${values.range}. ${fallback}`;
    return { type: "string", examples: values.choices, ...common, description: explained };
  }
  if (values.type === "boolean") return oneOf("boolean", [true, false], ["on", "off"]);
  if (values.type === "enum" || values.type === "string") {
    const { choices = [] } = values;
    return oneOf(
      "string",
      choices,
      choices.map((choice) => choice || "empty"),
    );
  }
  const type = values.type === "integer" ? "integer" : "number";
  const maximum = values.max === Number.MAX_VALUE ? undefined : values.max;
  return { type: [type, "null"], minimum: values.min, maximum, ...common };
}
