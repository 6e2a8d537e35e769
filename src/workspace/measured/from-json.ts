/** EXPLAIN's JSON format, from PostgreSQL 13 to 19, and from our own predictions. */
import { isJsonObject, type JsonObject } from "../../settings/profile";
import {
  CONDITION_KEYS,
  figure,
  MeasureError,
  notAnalyzed,
  type Accesses,
  type Condition,
  type MeasuredPlan,
  type PlanNode,
  type Trigger,
} from "./plan";

/** Finds each object that has a "Plan", however a driver has wrapped it in rows and results. */
export function plansInJson(json: unknown): MeasuredPlan[] {
  const plans: MeasuredPlan[] = [];
  const waiting = [json];
  for (const value of waiting) {
    if (isJsonObject(value) && isJsonObject(value.Plan)) plans.push(planInJson(value));
    else if (typeof value === "object" && value !== null) for (const part of Object.values(value)) waiting.push(part);
  }
  return plans;
}

export function planInJson(document: JsonObject): MeasuredPlan {
  const { Plan, Serialization, Settings, Triggers } = document;
  const settings = Object.entries(isJsonObject(Settings) ? Settings : {});
  return {
    ...treeOf(Plan as JsonObject),
    ...(isJsonObject(Serialization) && { serialization: accessesOf(Serialization) }),
    triggers: [Triggers].flat().filter(isJsonObject).map(triggerOf),
    timeMs: figure(document["Execution Time"]),
    query: text(document["Query Text"]),
    settings: settings.flatMap(([name, value]) => (typeof value === "string" ? [[name, value] as const] : [])),
  };
}

function treeOf(root: JsonObject): Pick<MeasuredPlan, "nodes" | "conditions"> {
  if (root["Actual Rows"] === undefined) throw notAnalyzed();
  const nodes: PlanNode[] = [];
  const conditions: Condition[] = [];
  const waiting: [unknown, number][] = [[root, 0]];
  while (waiting.length > 0) {
    const [node, depth] = waiting.pop()!;
    if (!isJsonObject(node) || !text(node["Node Type"]))
      throw new MeasureError(`a node of the plan has no "Node Type"`);
    nodes.push(nodeOf(node, depth));
    for (const key of CONDITION_KEYS)
      if (node[key]) conditions.push({ key, text: [node[key]].flat().map(text).join(", ") });
    const children: unknown[] = Array.isArray(node.Plans) ? node.Plans : [];
    for (const child of children.toReversed()) waiting.push([child, depth + 1]);
  }
  return { nodes, conditions };
}

function nodeOf(node: JsonObject, depth: number): PlanNode {
  const relation = text(node["Relation Name"] ?? node["CTE Name"] ?? node["Function Name"] ?? node.Alias);
  const subPlan = text(node["Subplan Name"]);
  return {
    depth,
    name: nameOf(node),
    relation,
    alias: text(node.Alias) ?? relation,
    index: text(node["Index Name"]),
    ...(subPlan !== undefined && { subPlan: subPlan.startsWith("CTE") ? "CTE" : "expression" }),
    estimatedRows: figure(node["Plan Rows"]),
    rows: figure(node["Actual Rows"]) ?? 0,
    loops: figure(node["Actual Loops"]) ?? 1,
    ...accessesOf(node),
    prefetchDistance: figure(node["Average Prefetch Distance"]) || undefined,
  };
}

function accessesOf(node: JsonObject): Accesses {
  return {
    hits: figure(node["Shared Hit Blocks"]) ?? 0,
    reads: figure(node["Shared Read Blocks"]) ?? 0,
    ioTimeMs: figure(node["Shared I/O Read Time"] ?? node["I/O Read Time"]) ?? 0,
  };
}

function triggerOf(trigger: JsonObject): Trigger {
  const constraint = text(trigger["Constraint Name"]);
  return {
    label: `Trigger ${constraint === undefined ? (text(trigger["Trigger Name"]) ?? "") : `for constraint ${constraint}`}`,
    timeMs: figure(trigger.Time),
    calls: figure(trigger.Calls) ?? 0,
  };
}

function nameOf(node: JsonObject): string {
  return [
    node["Parallel Aware"] === true && "Parallel",
    node["Async Capable"] === true && "Async",
    node["Partial Mode"] !== "Simple" && text(node["Partial Mode"]),
    baseName(node),
    node["Scan Direction"] === "Backward" && "Backward",
  ]
    .filter(Boolean)
    .join(" ");
}

const AGGREGATE_PREFIXES = new Map([
  ["Sorted", "Group"],
  ["Hashed", "Hash"],
  ["Mixed", "Mixed"],
]);

function baseName(node: JsonObject): string {
  const [type = "", join = "Inner", strategy = ""] = [node["Node Type"], node["Join Type"], node.Strategy].map(text);
  if (type === "Aggregate") return `${AGGREGATE_PREFIXES.get(strategy) ?? ""}Aggregate`;
  if (type === "SetOp") return `${strategy === "Hashed" ? "Hash" : ""}SetOp ${text(node.Command) ?? ""}`.trim();
  if (type === "ModifyTable") return text(node.Operation) ?? type;
  return join === "Inner" ? type : `${type.replace(/ Join$/, "")} ${join} Join`;
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
