/**
 * The commands "Measure on Server" and "Compare with Copied Plan", which get a real run of a query to show beside its
 * prediction. Nothing is sent to a server until the user has seen the SQL and agreed.
 */
import { Analyzer } from "../analyzer";
import { plain } from "../notify";
import type { Project } from "../project";
import { ALLOWED_FUNCTIONS_KEY } from "../settings/contribution";
import type { Target } from "../target";
import type { RealRun } from "../worker/protocol";
import { Connector, withLive } from "./connection";
import * as vscode from "vscode";

export async function measureOnServer(
  target: Target,
  connector: Connector,
  project: Project,
  analyzer: Analyzer,
): Promise<RealRun | undefined> {
  return withLive("measure", async (live) => {
    const server = await connector.choose(live, false);
    if (server === undefined) return undefined;
    const request = await analyzer.run(
      "measurable",
      await project.readingsOf(target),
      await project.contextOf(target.document),
    );
    if (!request) return undefined;
    if ("reason" in request) throw new live.LiveError("rejected", request.reason);
    const question = `Run this query on ${live.describeTarget({ target: server.target })}?`;
    const detail = `${request.script}\n\nIt really runs, under EXPLAIN (ANALYZE, BUFFERS), in a read-only transaction that is rolled back.`;
    if (!(await vscode.window.showWarningMessage(plain(question), { modal: true, detail }, "Run"))) return undefined;
    const allowedFunctions = vscode.workspace.getConfiguration().get<string[]>(ALLOWED_FUNCTIONS_KEY, []);
    try {
      const run = await connector.run(live, server, "Measuring", (options) =>
        live.measureOnServer(request, { ...options, allowedFunctions }),
      );
      return { run };
    } catch (error) {
      if (!(error instanceof live.VolatileError)) throw error;
      throw new live.LiveError(
        "rejected",
        `${error.message}. To run it anyway, name each in ${ALLOWED_FUNCTIONS_KEY}.`,
      );
    }
  });
}

export async function copiedPlan(): Promise<RealRun> {
  return { pasted: await vscode.env.clipboard.readText() };
}
