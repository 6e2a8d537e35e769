/** EXPLAIN's text format, from PostgreSQL 13 to 19. Lines that it does not know are passed over. */
import { figure, notAnalyzed, type MeasuredPlan, type PlanNode } from "./plan";

const ESTIMATE = / \(cost=[\d.]+ rows=(\d+) width=\d+\)$/;
const ACTUAL = / \((?:actual (?:time=[\d.]+ )?rows=([\d.]+) loops=(\d+)|never executed)\)$/;
/** What follows the last node. Some of these have a Buffers line of their own. */
const FOOTER = /^(Planning|JIT|Serialization|Settings|Trigger |Execution [Tt]ime)/;
const SUBPLAN = /^(CTE|InitPlan|SubPlan) /;
const NAME = String.raw`(?:"(?:[^"]|"")*"|[^\s".]+)`;
/** VERBOSE puts the schema before the relation. */
const TARGET = new RegExp(String.raw`^(?: using (${NAME}))?(?: on (?:${NAME}\.)?(${NAME})(?: (${NAME}))?)?$`);

export function plansInText(lines: readonly string[]): MeasuredPlan[] {
  const plans: MeasuredPlan[] = [];
  let arrows: number[] = [];
  let node: PlanNode | undefined;
  let query: string[] | undefined;
  for (const line of lines) {
    const text = line.trim();
    const isChild = text.startsWith("->");
    const plan = plans.at(-1);
    const heading = headingOf(isChild ? text.slice(2).trim() : text);
    if (heading && !isChild) {
      if (!ACTUAL.test(text)) throw notAnalyzed();
      [node, arrows] = [heading, []];
      plans.push({ nodes: [node], query: query?.join("\n").trim(), settings: [] });
      query = undefined;
    } else if (heading && plan) {
      const column = line.indexOf("->");
      while (arrows.at(-1)! >= column) arrows.pop();
      plan.nodes.push((node = { ...heading, depth: arrows.push(column) }));
    } else if (SUBPLAN.test(text)) {
      // Its plan is indented once more, and is a child of the node that the label is under.
      while (arrows.at(-1)! >= line.indexOf(text)) arrows.pop();
    } else if (text.startsWith("Query Text:")) {
      query = [text.slice("Query Text:".length)];
    } else if (query) {
      if (!text.startsWith("Query Parameters:")) query.push(line.replace(/^\t/, ""));
    } else if (plan && FOOTER.test(text)) {
      node = undefined;
      readFooter(plan, text);
    } else if (/^Worker \d+:/.test(text)) {
      // A worker's own figures follow the node's, which include them.
      if (text.includes("actual")) node = undefined;
    } else if (node) {
      readDetail(node, text);
    }
  }
  return plans;
}

function headingOf(text: string): PlanNode | undefined {
  const actual = ACTUAL.exec(text);
  const estimate = ESTIMATE.exec(text.slice(0, actual?.index));
  if (!actual && !estimate) return undefined;
  const label = text.slice(0, (estimate ?? actual)!.index).trim();
  const name = label.slice(0, / (?:using|on) /.exec(label)?.index);
  const [index, relation, alias = relation] = TARGET.exec(label.slice(name.length))?.slice(1).map(unquoted) ?? [];
  return {
    depth: 0,
    name,
    ...(name.endsWith("Bitmap Index Scan") ? { index: relation } : { relation, alias, index }),
    estimatedRows: figure(estimate?.[1]),
    rows: figure(actual?.[1]) ?? 0,
    loops: figure(actual?.[2]) ?? 0,
    hits: 0,
    reads: 0,
    ioTimeMs: 0,
  };
}

function unquoted(name: string | undefined): string | undefined {
  return name?.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name;
}

function readDetail(node: PlanNode, text: string): void {
  // Local and temporary blocks follow a comma.
  const valueOf = (key: string): number =>
    figure(new RegExp(` ${key}=([\\d.]+)`).exec(text.split(",", 1)[0]!)?.[1]) ?? 0;
  if (text.startsWith("Buffers: shared")) [node.hits, node.reads] = [valueOf("hit"), valueOf("read")];
  if (/^I\/O Timings: (shared|read)/.test(text)) node.ioTimeMs = valueOf("read");
  if (text.startsWith("Prefetch:")) node.prefetchDistance = valueOf("avg");
}

function readFooter(plan: MeasuredPlan, text: string): void {
  plan.timeMs ??= figure(/^Execution [Tt]ime: ([\d.]+) ms/.exec(text)?.[1]);
  if (text.startsWith("Settings:"))
    plan.settings = Array.from(text.matchAll(/ ([\w.]+) = '([^']*)'/g), ([, name, value]) => [name!, value!]);
}
