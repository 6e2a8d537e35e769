/** Finds the plans in pasted text: bare, in psql's frames, in a client's quotes, or in auto_explain's log. */
import { isJsonObject } from "../../settings/profile";
import { plansInJson } from "./from-json";
import { plansInText } from "./from-text";
import { figure, MeasureError, type MeasuredPlan } from "./plan";

/** How auto_explain opens an entry. In a CSV log, a quote comes first. */
const LOG_ENTRY = /("?)duration: ([\d.]+) ms {1,2}plan:/;

/** Gives at least one, or throws MeasureError. */
export function readPlans(pasted: string): MeasuredPlan[] {
  const text = pasted
    .replace(/^\uFEFF/, "")
    .replaceAll("\u00a0", " ")
    .split(/\r\n?|\n/)
    .map(unwrapped)
    .join("\n");
  const [before = "", ...parts] = text.split(LOG_ENTRY);
  const plans = plansIn(unframed(before.split("\n")));
  for (let at = 0; at < parts.length; at += 3) {
    const [quote, duration, entry] = parts.slice(at, at + 3) as [string, string, string];
    const [plan] = plansIn((quote ? csvField(entry) : entry).split("\n"));
    if (plan) plans.push({ ...plan, timeMs: figure(duration) });
  }
  if (plans.length > 0) return plans;
  throw new MeasureError("found no plan: paste the whole output of EXPLAIN (ANALYZE, BUFFERS), as text or JSON");
}

/** A JSON log and syslog each keep an entry on one line. */
function unwrapped(line: string): string {
  if (!LOG_ENTRY.test(line)) return line;
  const record = parsed(line);
  if (isJsonObject(record) && typeof record.message === "string") return record.message;
  return line.replaceAll("#012", "\n").replaceAll("#011", "\t");
}

function csvField(text: string): string {
  let end = text.indexOf('"');
  while (end >= 0 && text[end + 1] === '"') end = text.indexOf('"', end + 2);
  return text.slice(0, end < 0 ? undefined : end).replaceAll('""', '"');
}

function unframed(lines: readonly string[]): string[] {
  const bare = lines.map((line) => {
    const trimmed = line.trimEnd();
    // Borders, and expanded display, which names the column on each row.
    const inner = trimmed.replace(/^(?:[|│║] )?(?:QUERY PLAN | {11})[|│║]|^[|│║]/, "");
    return (inner === trimmed ? inner : inner.replace(/[|│║]$/, "")).trimEnd().replace(/[+↵]$/, "");
  });
  // pgAdmin and CSV quote each row, or the whole of a JSON plan.
  const opening = bare.findIndex((line) => /^"[[{]/.test(line));
  if (opening >= 0) return csvField(bare.slice(opening).join("\n").slice(1)).split("\n");
  const isJson = bare.some((line) => line.trimStart().startsWith('"Plan"'));
  return isJson ? bare : bare.map((line) => (/^".*"$/.test(line) ? csvField(line.slice(1)) : line));
}

function plansIn(lines: readonly string[]): MeasuredPlan[] {
  const text = lines.join("\n");
  if (!text.includes('"Node Type"')) return plansInText(lines);
  const plans: MeasuredPlan[] = [];
  const opening = /^[ \t]*[[{]/gm;
  for (let start; (start = opening.exec(text));) {
    opening.lastIndex = endOfJson(text, start.index);
    const candidate = text.slice(start.index, opening.lastIndex);
    const json = parsed(candidate);
    if (json === undefined && candidate.includes('"Node Type"'))
      throw new MeasureError("the plan's JSON is damaged or cut short");
    for (const plan of plansInJson(json)) plans.push(plan);
  }
  return plans.length > 0 ? plans : plansInText(lines);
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

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
