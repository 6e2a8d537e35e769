/** EXPLAIN's text format, from PostgreSQL 13 to 19. Lines that it does not know are passed over. */
import { checkShape } from "./completeness";
import {
  CONDITION_KEYS,
  cutShort,
  figure,
  MeasureError,
  notAnalyzed,
  type Accesses,
  type MeasuredPlan,
  type PlanNode,
} from "./plan";

const ESTIMATE = / \(cost=[\d.]+ rows=(\d+) width=\d+\)$/;
const ACTUAL = / \((?:actual (?:time=[\d.]+ )?rows=([\d.]+) loops=(\d+)|never executed)\)$/;
/** What follows the last node. Some of these have a Buffers line of their own. */
const FOOTER = /^(Planning|JIT|Serialization|Settings|Trigger[ :]|Execution [Tt]ime)/;
const SUBPLAN = /^(CTE|InitPlan|SubPlan) /;
const NAME = String.raw`(?:"(?:[^"]|"")*"|[^\s".]+)`;
/** VERBOSE puts the schema before the relation. */
const TARGET = new RegExp(String.raw`^(?: using (${NAME}))?(?: on (?:${NAME}\.)?(${NAME})(?: (${NAME}))?)?$`);
const ROW_COUNT = /^\((\d+) rows?\)$/;

/** auto_explain's plans are `logged`, and have no last line to show that they are whole. */
export function plansInText(lines: readonly string[], logged = false): MeasuredPlan[] {
  const starts = lines.flatMap((line, at) => (!isArrow(line) && headingOf(line.trim()) ? at : []));
  const preamble = lines.slice(0, starts[0]);
  if (preamble.some((line) => isArrow(line) && ACTUAL.test(line.trim())) || (starts.length === 0 && hasFigures(lines)))
    throw new MeasureError("the plan's first line is missing or cut: copy all of EXPLAIN's output, with whole lines");
  return starts.map((start, at) => ({
    ...planOf(lines.slice(start, starts[at + 1]), logged),
    query: at === 0 ? queryIn(preamble) : undefined,
  }));
}

function isArrow(line: string): boolean {
  return /^\s*-> /.test(line);
}

function hasFigures(lines: readonly string[]): boolean {
  return lines.some((line) => /\((cost=\d|actual (time|rows)=)|^\s*(Buffers: shared|Execution Time: \d)/.test(line));
}

function queryIn(preamble: readonly string[]): string | undefined {
  const text = preamble.map((line) => line.replace(/^\t/, "")).join("\n");
  return /^\s*Query Text:([^]*?)(?:^\s*Query Parameters:|$(?![^]))/m.exec(text)?.[1]!.trim();
}

function planOf([first, ...lines]: readonly string[], logged: boolean): MeasuredPlan {
  const root = headingOf(first!.trim())!;
  if (!ACTUAL.test(first!.trim())) throw notAnalyzed();
  const plan: MeasuredPlan = { nodes: [root], conditions: [], triggers: [], settings: [] };
  const arrows: number[] = [];
  let subPlan: PlanNode["subPlan"];
  /** What the next Buffers line belongs to. */
  let owner: (Accesses & Partial<PlanNode>) | undefined = root;
  let rows = 1;
  let isWhole = logged;
  for (const line of lines) {
    const text = line.trim();
    const rowCount = figure(ROW_COUNT.exec(text)?.[1]);
    if (rowCount !== undefined) {
      if (rows < rowCount) throw cutShort(`psql counted ${rowCount} rows, and only ${rows} are here`);
      isWhole = true;
      break;
    }
    if (/\w/.test(text)) rows++;
    if (isArrow(line) && plan.timeMs === undefined) {
      const heading = ACTUAL.test(text) ? headingOf(text.slice(2).trim()) : undefined;
      if (!heading && logged && !/\(cost=/.test(text)) continue;
      if (!heading) throw cutShort(`line ${rows} ends before its figures`);
      const column = line.indexOf("->");
      while (arrows.at(-1)! >= column) arrows.pop();
      plan.nodes.push((owner = { ...heading, depth: arrows.push(column), ...(subPlan && { subPlan }) }));
      subPlan = undefined;
    } else if (SUBPLAN.test(text)) {
      // Its plan is indented once more, and is a child of the node that the label is under.
      while (arrows.at(-1)! >= line.indexOf(text)) arrows.pop();
      subPlan = text.startsWith("CTE") ? "CTE" : "expression";
    } else if (FOOTER.test(text)) {
      owner = text.startsWith("Serialization") ? (plan.serialization = { hits: 0, reads: 0, ioTimeMs: 0 }) : undefined;
      readFooter(plan, text);
    } else if (/^Worker \d+:/.test(text)) {
      // A worker's own figures follow the node's, which include them.
      if (text.includes("actual")) owner = undefined;
    } else if (owner) {
      const key = CONDITION_KEYS.find((each) => text.startsWith(`${each}: `));
      if (key) plan.conditions.push({ key, text: text.slice(key.length + 2) });
      else readDetail(owner, text);
    }
  }
  if (!isWhole && plan.timeMs === undefined)
    throw cutShort(`it ends before its "Execution Time", or was run with SUMMARY OFF`);
  checkShape(plan.nodes);
  return plan;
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

function readDetail(owner: Accesses & Partial<PlanNode>, text: string): void {
  // Local and temporary blocks follow a comma.
  const valueOf = (key: string): number =>
    figure(new RegExp(` ${key}=([\\d.]+)`).exec(text.split(",", 1)[0]!)?.[1]) ?? 0;
  if (text.startsWith("Buffers: shared")) [owner.hits, owner.reads] = [valueOf("hit"), valueOf("read")];
  if (/^I\/O Timings: (shared|read)/.test(text)) owner.ioTimeMs = valueOf("read");
  if (text.startsWith("Prefetch:")) owner.prefetchDistance = valueOf("avg");
}

function readFooter(plan: MeasuredPlan, text: string): void {
  plan.timeMs ??= figure(/^Execution [Tt]ime: ([\d.]+) ms/.exec(text)?.[1]);
  if (text.startsWith("Settings:"))
    plan.settings = Array.from(text.matchAll(/ ([\w.]+) = '([^']*)'/g), ([, name, value]) => [name!, value!]);
  const [, label, time, calls] = /^(Trigger.*): (?:time=([\d.]+) )?calls=(\d+)$/.exec(text) ?? [];
  if (label !== undefined) plan.triggers.push({ label, timeMs: figure(time), calls: figure(calls) ?? 0 });
}
