/** Handles the side panel's Copy buttons: a scenario as SET or ALTER SYSTEM, or the results as Markdown or CSV. */
import * as vscode from "vscode";
import type { Scenario } from "../../workspace";
import type { Analyzer } from "../analyzer";
import type { Project } from "../project";
import type { Target } from "../target";
import type { Refusal } from "../worker/protocol";
import type { CopyRequest, PanelState, View } from "./messages";

interface Shown {
  target: Target;
  state: PanelState;
  view: View;
}

const NAMES = { set: "SET", "alter-system": "ALTER SYSTEM", markdown: "Markdown", csv: "CSV" };

const RESTARTED: Refusal = { reason: "the simulator had to be restarted" };

/** One of the user's own scenarios is in the state as soon as it is edited. All else comes from the results. */
export function needsResults(request: CopyRequest): boolean {
  return request.kind === "copy-document" || !request.isOwn;
}

/** Gives what to tell the user. */
export async function copy(project: Project, analyzer: Analyzer, shown: Shown, request: CopyRequest): Promise<string> {
  const outcome = await textOf(project, analyzer, shown, request);
  if ("reason" in outcome) return `Not copied: ${outcome.reason}`;
  await vscode.env.clipboard.writeText(`${outcome.text}\n`);
  const isPartial = request.kind === "copy-document" && shown.view.activity === "cancelled";
  return `Copied as ${NAMES[request.format]}${isPartial ? ", as far as it was simulated" : ""}`;
}

async function textOf(
  project: Project,
  analyzer: Analyzer,
  shown: Shown,
  request: CopyRequest,
): Promise<{ text: string } | Refusal> {
  const { target, state, view } = shown;
  const { answer, isStale, reason } = view;
  const context = await project.contextOf(target.document);
  const asSql = async (scenario: Scenario | undefined, format: "set" | "alter-system"): ReturnType<typeof textOf> => {
    if (!scenario) return { reason: "the scenario is gone" };
    return (
      (await analyzer.run("sql", { attempts: await project.readingsOf(target), scenario, format }, context)) ??
      RESTARTED
    );
  };
  if (request.kind === "copy-sql" && request.isOwn) return asSql(state.scenarios[request.row], request.format);
  if (!answer || !("study" in answer) || isStale || reason !== undefined)
    return { reason: "the results are out of date" };

  const { study } = answer;
  if (request.kind === "copy-sql")
    return asSql(study.kind === "sweep" ? undefined : study.rows[request.row]?.scenario, request.format);
  const text = await analyzer.run("document", { study, metric: state.metric, format: request.format }, context);
  return text === undefined ? RESTARTED : { text };
}
