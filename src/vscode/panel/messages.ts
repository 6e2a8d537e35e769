/** What passes between the extension and the side panel's page. */
import type { AxisRequest, Metric, Scenario, SetName, SqlFormat, Study, Table } from "../../workspace";

export type Tab = "compare" | "sweep" | "best";

/** All that the user has chosen in the panel. It is stored: see state.ts before you change it. */
export interface PanelState {
  tab: Tab;
  /** The ready-made comparison, which is shown above the user's own scenarios. */
  set?: SetName;
  scenarios: Scenario[];
  axes: AxisRequest[];
  metric: Metric;
}

export interface Choice<Value = string> {
  value: Value;
  label: string;
}

export interface Factor {
  name: string;
  group: string;
  description: string;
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
  | { kind: "said"; text: string };

export type CopyRequest =
  /** The page names a row of the study or one of the user's scenarios, and never sends the text to copy. */
  | { kind: "copy-sql"; format: SqlFormat; row: number; isOwn: boolean }
  | { kind: "copy-document"; format: "markdown" | "csv" };

export type FromPage =
  | { kind: "ready" | "drawn" | "cancel" | "resume" | "reveal" | "example" | "set-aside" }
  | { kind: "state"; state: PanelState }
  | CopyRequest;
