/** The forms in which `scanlens check` prints what it found. */
import { sep } from "node:path";
import { version } from "../../../package.json";
import type { Query, Verdict } from "../../workspace";
import { placeOf } from "../queries";

export interface Finding extends Pick<Query, "source" | "span"> {
  verdict: Verdict;
}

export const FORMATS = { text: asText, json: asJson, markdown: asMarkdown, sarif: asSarif, github: asAnnotations };

function asText(findings: readonly Finding[]): string {
  const lines = findings.flatMap((finding) => {
    const { Faults, Excused } = finding.verdict;
    if (Excused) return `${headingOf(finding)}: excused: ${Excused.join("; ")}`;
    return Faults.length > 0
      ? [`${headingOf(finding)}: ${Faults.join("; ")}`, ...plansOf(finding).map((line) => `  ${line}`)]
      : [];
  });
  return [...lines, summaryOf(findings)].join("\n");
}

function asJson(findings: readonly Finding[]): string {
  return JSON.stringify(
    findings.map((finding) => ({ Place: placeOf(finding), ...finding.verdict })),
    undefined,
    2,
  );
}

/** All of the user's text stands in code, where Markdown means nothing. */
function asMarkdown(findings: readonly Finding[]): string {
  const sections = failed(findings).map((finding) =>
    fenced(
      [headingOf(finding), ...finding.verdict.Faults, "", finding.verdict["Query Text"], "", ...plansOf(finding)]
        .join("\n")
        .trim(),
    ),
  );
  const others = findings.flatMap((each) =>
    each.verdict["Not Judged"] === undefined ? [] : `${placeOf(each)}: ${each.verdict["Not Judged"]}`,
  );
  const folded = `<details><summary>${others.length} not judged</summary>\n\n${fenced(others.join("\n"))}\n\n</details>`;
  return [`### Scanlens: ${summaryOf(findings)}`, ...sections, ...(others.length > 0 ? [folded] : [])].join("\n\n");
}

function fenced(text: string): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
  return `${fence}text\n${text}\n${fence}`;
}

const RULES = {
  worse: "The query is clearly worse than its baseline.",
  "over-budget": "The query is over a budget, or cannot be predicted in full.",
};

function asSarif(findings: readonly Finding[]): string {
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const results = failed(findings).map((finding) => {
    const artifactLocation = { uri: finding.source.split(sep).map(encodeURIComponent).join("/") };
    return {
      ruleId: finding.verdict.Baseline === "worse" ? "worse" : "over-budget",
      level: "error",
      message: { text: messageOf(finding) },
      locations: [{ physicalLocation: { artifactLocation, region: { startLine: finding.span.line } } }],
    };
  });
  return JSON.stringify(
    { version: "2.1.0", runs: [{ tool: { driver: { name: "Scanlens", version, rules } }, results }] },
    undefined,
    2,
  );
}

/** GitHub's workflow commands. */
function asAnnotations(findings: readonly Finding[]): string {
  const escaped = (text: string, signs: RegExp): string => text.replace(signs, encodeURIComponent);
  const commands = failed(findings).map((finding) => {
    const file = escaped(finding.source.replaceAll(sep, "/"), /[%\r\n:,]/g);
    return `::error file=${file},line=${finding.span.line},title=Scanlens::${escaped(messageOf(finding), /[%\r\n]/g)}`;
  });
  return [...commands, summaryOf(findings)].join("\n");
}

function failed(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ verdict }) => verdict.Faults.length > 0);
}

function headingOf(finding: Finding): string {
  return [placeOf(finding), finding.verdict.Name].filter(Boolean).join(": ");
}

function messageOf(finding: Finding): string {
  const { Name, Faults } = finding.verdict;
  return [[Name, Faults.join("; ")].filter(Boolean).join(": "), ...plansOf(finding)].join("\n");
}

function plansOf({ verdict }: Finding): string[] {
  return (["Before", "After"] as const).flatMap((when) => {
    const plan = verdict[`Plan ${when}`];
    return plan ? [`${when}:`, ...plan.map((line) => `  ${line}`)] : [];
  });
}

function summaryOf(findings: readonly Finding[]): string {
  const verdicts = findings.map(({ verdict }) => verdict).filter((verdict) => verdict["Not Judged"] === undefined);
  const count = (holds: (verdict: Verdict) => boolean, words: string): string[] =>
    verdicts.some(holds) ? [`${verdicts.filter(holds).length} ${words}`] : [];
  const passing = verdicts.filter(({ Faults, Excused }) => Faults.length === 0 && !Excused).length;
  return [
    `${passing} of ${verdicts.length} ${verdicts.some(({ Baseline }) => Baseline) ? "pass" : "within budget"}`,
    ...count(({ Excused }) => Excused !== undefined, "excused"),
    ...(["worse", "better", "new"] as const).flatMap((word) => count(({ Baseline }) => Baseline === word, word)),
  ].join(", ");
}
