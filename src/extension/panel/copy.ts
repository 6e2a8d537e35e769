/** The side panel's Copy buttons. */
import * as vscode from "vscode";
import type { Metric, Study } from "../../analysis";
import type { Analyzer } from "../analyzer";
import { contextOf } from "../documents";
import { readingsOf, type Target } from "../target";
import type { Refusal } from "../worker/protocol";
import type { FromPage } from "./messages";

interface Shown {
  target: Target;
  study: Study;
  metric: Metric;
}

type Request = Extract<FromPage, { kind: "copy-sql" | "copy-document" }>;

const NAMES = { set: "SET", "alter-system": "ALTER SYSTEM", markdown: "Markdown", csv: "CSV" };

/** Gives what to tell the user. */
export async function copy(analyzer: Analyzer, shown: Shown, request: Request): Promise<string> {
  const outcome = await textOf(analyzer, shown, request);
  if ("reason" in outcome) return `Not copied: ${outcome.reason}`;
  await vscode.env.clipboard.writeText(`${outcome.text}\n`);
  return `Copied as ${NAMES[request.format]}`;
}

async function textOf(analyzer: Analyzer, shown: Shown, request: Request): Promise<{ text: string } | Refusal> {
  const { target, study, metric } = shown;
  const [context, { token }] = [await contextOf(target.document), new vscode.CancellationTokenSource()];
  if (request.kind === "copy-document")
    return { text: (await analyzer.run("document", { study, metric, format: request.format }, context, token))! };
  const scenario = study.kind === "sweep" ? undefined : study.rows[request.row]?.scenario;
  if (!scenario) return { reason: "the scenario is gone" };
  const input = { attempts: await readingsOf(target), scenario, format: request.format };
  return (await analyzer.run("sql", input, context, token))!;
}
