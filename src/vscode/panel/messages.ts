/** What passes between the extension and the side panel's page. */
import * as v from "valibot";
import type { Metric, Scenario, SetName, Study, Table } from "../../workspace";

const StoredScenario: v.GenericSchema<unknown, Scenario> = v.object({
  name: v.optional(v.string()),
  changes: v.array(v.strictTuple([v.string(), v.string()])),
  setup: v.optional(v.string()),
  query: v.optional(v.string()),
});

/** All that the user has chosen in the panel. It is stored, so a change needs a new version and a migration. */
export const PanelState = v.object({
  scenarios: v.array(StoredScenario),
  tab: v.picklist(["compare", "sweep", "best"]),
  /** The ready-made comparison, which is shown above the user's own scenarios. */
  set: v.optional(v.picklist(["versions", "methods", "devices", "cache", "direction", "rules", "values"])),
  axes: v.pipe(v.array(v.object({ name: v.string(), values: v.string() })), v.nonEmpty()),
  metric: v.picklist(["time", "speedup", "reads", "wait", "distance"]),
});
export type PanelState = v.InferOutput<typeof PanelState>;

export type Tab = PanelState["tab"];

export interface Choice<Value = string> {
  value: Value;
  label: string;
}

/** What a scenario can change: a setting, the LIMIT, the direction or a parameter. */
export interface Factor {
  name: string;
  group: string;
  description: string;
  /** Its value in the query as written. */
  now: string;
  choices: Choice[];
  /** No value but the choices is valid. */
  isClosed: boolean;
  usualValues: string;
}

export interface Menus {
  sets: Choice<SetName>[];
  metrics: Choice<Metric>[];
  factors: Factor[];
  maxScenarios: number;
}

/** The part of an answer that needs no scenario to be simulated. */
export interface About {
  query: string;
  conditions: string;
  tab: Tab;
  /** Where the user's own scenarios start among the study's. */
  firstOwn: number;
  menus: Menus;
}

export interface Studied extends About {
  study: Study;
  notes: string[];
  assumptions: string[];
  tables: Table[];
}

/** A study, or what is wrong with the one asked for, or why the query cannot be predicted. */
export type Answer = Studied | (About & { problem: string }) | { reason: string };

export interface View {
  /** "orders.sql:12". Absent until the cursor has been near a query. */
  origin?: string;
  /** After an edit that spoils the query, it stays as it was. */
  answer?: Exclude<Answer, { reason: string }>;
  reason?: string;
  /** The answer is to an earlier question. */
  isStale?: boolean;
  activity: "idle" | "working" | "cancelled";
  /** Why the stored scenarios were refused. */
  refusal?: string;
}

export type ToPage =
  /** `opened` is a scenario of the user's to show open. */
  | { kind: "state"; state: PanelState; opened?: number }
  /** The page answers each with "drawn". */
  | { kind: "view"; view: View }
  | { kind: "cancelled" }
  | { kind: "status"; text: string };

export const FromPage = v.variant("kind", [
  v.object({ kind: v.picklist(["ready", "drawn", "cancel", "resume", "reveal", "example", "set-aside"]) }),
  v.object({ kind: v.literal("state"), state: PanelState }),
  // The page names a row of the study or one of the user's scenarios, and never sends the text to copy.
  v.object({
    kind: v.literal("copy-sql"),
    format: v.picklist(["set", "alter-system"]),
    row: v.number(),
    isOwn: v.boolean(),
  }),
  v.object({ kind: v.literal("copy-document"), format: v.picklist(["markdown", "csv"]) }),
]);
export type FromPage = v.InferOutput<typeof FromPage>;

export type CopyRequest = Extract<FromPage, { kind: "copy-sql" | "copy-document" }>;
