/** Finds the plans in pasted text: bare, as psql, a client or a driver gives them, or in auto_explain's log. */
import { isJsonObject } from "../../../settings/profile";
import { plansInJson } from "../from-json";
import { plansInText } from "../from-text";
import { cutShort, figure, MeasureError, type MeasuredPlan } from "../plan";
import { withoutFrames } from "./frames";
import { withoutLiterals } from "./literals";
import { withoutMarkup } from "./markup";

/** How auto_explain opens an entry. In a CSV log, a quote comes first. */
const LOG_ENTRY = /("?)duration: ([\d.]+) ms {1,2}plan:/;

/** Gives at least one, or throws MeasureError. */
export function readPlans(pasted: string): MeasuredPlan[] {
  const text = pasted
    .replace(/^\uFEFF/, "")
    .replaceAll("\u00a0", " ")
    .split(/\r\n?|\n/)
    .map(unwrapLogEntry)
    .join("\n");
  if (/<Node-Type>|Node Type: "/.test(text))
    throw new MeasureError("the plan is in XML or YAML: run EXPLAIN with FORMAT TEXT or FORMAT JSON");
  const plans = LOG_ENTRY.test(text) ? plansInLog(text) : plansIn(withoutClientFormatting(text), false);
  if (plans.length > 0) return plans;
  if (/"(Node Type|Actual Rows|Execution Time)":/.test(text)) throw cutShort("the start of its JSON is missing");
  throw new MeasureError("found no plan: paste the whole output of EXPLAIN (ANALYZE, BUFFERS), as text or JSON");
}

/** What comes before the first entry is the end of an earlier one, or the log's other lines. */
function plansInLog(text: string): MeasuredPlan[] {
  const [, ...parts] = text.split(LOG_ENTRY);
  const plans: MeasuredPlan[] = [];
  for (let at = 0; at < parts.length; at += 3) {
    const [quote, duration, entry] = parts.slice(at, at + 3) as [string, string, string];
    const [plan] = plansIn(quote ? csvField(entry) : entry, true);
    if (plan) plans.push({ ...plan, timeMs: figure(duration) });
  }
  return plans;
}

/** A JSON log and syslog each keep an entry on one line. */
function unwrapLogEntry(line: string): string {
  if (!LOG_ENTRY.test(line)) return line;
  const record = tryParseJson(line);
  if (isJsonObject(record) && typeof record.message === "string") return record.message;
  return line.replaceAll("#012", "\n").replaceAll("#011", "\t");
}

function csvField(text: string): string {
  let end = text.indexOf('"');
  while (end >= 0 && text[end + 1] === '"') end = text.indexOf('"', end + 2);
  return text.slice(0, end < 0 ? undefined : end).replaceAll('""', '"');
}

function withoutClientFormatting(pasted: string): string {
  // DBeaver shows a line break within a cell as a pilcrow.
  const text = withoutLiterals(withoutMarkup(pasted)).replaceAll("¶", "\n");
  // In expanded display, psql's unaligned and CSV formats put the column's name before each row.
  const lines = text.replace(/^QUERY PLAN[|,](?=.)/gm, "").split("\n");
  // pgAdmin and CSV quote each row, or the whole of a JSON plan.
  const opening = lines.findIndex((line) => /^"[[{]/.test(line));
  if (opening >= 0) return csvField(lines.slice(opening).join("\n").slice(1));
  if (text.includes('"Node Type"')) return withoutFrames(lines).join("\n");
  return withoutFrames(lines.map((line) => (/^".*"[,;\s]*$/.test(line) ? csvField(line.slice(1)) : line))).join("\n");
}

function plansIn(text: string, logged: boolean): MeasuredPlan[] {
  if (!text.includes('"Node Type"')) return plansInText(text.split("\n"), logged);
  const plans: MeasuredPlan[] = [];
  const opening = /\{(?=\s*")/g;
  for (let start; (start = opening.exec(text));) {
    opening.lastIndex = endOfJson(text, start.index);
    const candidate = text.slice(start.index, opening.lastIndex);
    const json = tryParseJson(candidate);
    if (json === undefined && candidate.includes('"Node Type"'))
      throw new MeasureError("the plan's JSON is damaged or cut short");
    for (const plan of plansInJson(json)) plans.push(plan);
  }
  return plans.length > 0 ? plans : plansInText(text.split("\n"), logged);
}

function endOfJson(text: string, start: number): number {
  let depth = 0;
  let isQuoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at]!;
    if (character === "\\") at++;
    else if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted) continue;
    else if ("[{".includes(character)) depth++;
    else if ("]}".includes(character) && --depth === 0) return at + 1;
  }
  return text.length;
}

function tryParseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
