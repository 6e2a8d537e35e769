/** EXPLAIN's JSON format, from PostgreSQL 13 to 19, and from our own predictions. */
import { isJsonObject, type JsonObject } from "../../settings/profile";
import { figure, MeasureError, notAnalyzed, type MeasuredPlan, type PlanNode } from "./plan";

/** Takes EXPLAIN's array, or the one object that auto_explain logs. */
export function plansInJson(json: unknown): MeasuredPlan[] {
  return [json].flat().flatMap((document) => {
    if (!isJsonObject(document) || !isJsonObject(document.Plan)) return [];
    const settings = Object.entries(isJsonObject(document.Settings) ? document.Settings : {});
    return {
      nodes: nodesInJson(document.Plan),
      timeMs: figure(document["Execution Time"]),
      query: text(document["Query Text"]),
      settings: settings.flatMap(([name, value]) => (typeof value === "string" ? [[name, value] as const] : [])),
    };
  });
}

export function nodesInJson(root: JsonObject): PlanNode[] {
  if (root["Actual Rows"] === undefined) throw notAnalyzed();
  const nodes: PlanNode[] = [];
  const waiting: [unknown, number][] = [[root, 0]];
  while (waiting.length > 0) {
    const [node, depth] = waiting.pop()!;
    if (!isJsonObject(node) || !text(node["Node Type"]))
      throw new MeasureError(`a node of the plan has no "Node Type"`);
    nodes.push(nodeOf(node, depth));
    const children: unknown[] = Array.isArray(node.Plans) ? node.Plans : [];
    for (const child of children.toReversed()) waiting.push([child, depth + 1]);
  }
  return nodes;
}

function nodeOf(node: JsonObject, depth: number): PlanNode {
  const relation = text(node["Relation Name"] ?? node["CTE Name"] ?? node["Function Name"] ?? node.Alias);
  return {
    depth,
    name: nameOf(node),
    relation,
    alias: text(node.Alias) ?? relation,
    index: text(node["Index Name"]),
    estimatedRows: figure(node["Plan Rows"]),
    rows: figure(node["Actual Rows"]) ?? 0,
    loops: figure(node["Actual Loops"]) ?? 1,
    hits: figure(node["Shared Hit Blocks"]) ?? 0,
    reads: figure(node["Shared Read Blocks"]) ?? 0,
    ioTimeMs: figure(node["Shared I/O Read Time"] ?? node["I/O Read Time"]) ?? 0,
    prefetchDistance: figure(node["Average Prefetch Distance"]) || undefined,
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
