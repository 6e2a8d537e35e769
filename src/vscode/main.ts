/** The extension's entry point. Nothing here starts a thread or reads a file: that waits for the first job. */
import { WorkloadView } from "./workload/view";
import { Analyzer } from "./analyzer";
import { calibrateDevice } from "./database/calibrate";
import { Connector } from "./database/connection";
import { importFromServer } from "./database/import";
import { copiedPlan, measureOnServer } from "./database/measure";
import { showDiagnostics } from "./diagnostics";
import { openExample } from "./examples";
import { isVirtualWorkspace } from "./files/paths";
import { showLenses } from "./lenses";
import { inform, warn } from "./notify";
import { SidePanel } from "./panel/side-panel";
import { showProblems } from "./problems";
import { Project } from "./project";
import { offerRemedies } from "./remedies";
import { Reporter } from "./report/reporter";
import { chooseSchema } from "./schema";
import { toggleLens, updateSetting } from "./settings/configuration";
import { configure } from "./settings/pickers";
import { showStatus } from "./settings/status";
import { showSnapshotAge } from "./snapshot-age";
import { activeTarget, targetAt, type Target } from "./target";
import type { GivenValue } from "./worker/protocol";
import * as vscode from "vscode";

export function activate(context: vscode.ExtensionContext): void {
  const workerPath = context.asAbsolutePath("dist/worker.js");
  let wasTold = false;
  const onLost = (reason: string): void => {
    if (!wasTold) warn(`Scanlens restarted its simulator: ${reason}. If this recurs, the query is beyond it.`);
    wasTold = true;
  };
  const project = new Project(context);
  const { reader } = project;
  const analyzer = new Analyzer(workerPath, reader.read.bind(reader), onLost);
  // A thread of its own, so that a long sweep holds up no lens.
  const panelAnalyzer = new Analyzer(workerPath, reader.read.bind(reader), onLost);
  const connector = new Connector(context.secrets);
  const panel = new SidePanel(project, panelAnalyzer, context);
  const measure = async (target: Target): Promise<void> => {
    const run = await measureOnServer(target, connector, project, analyzer);
    if (run) await reporter.open(target, run);
  };
  const reporter: Reporter = new Reporter(project, analyzer, context.extensionUri, {
    advisor: panelAnalyzer,
    sidePanel: panel,
    measure,
  });

  const workload = new WorkloadView(project, panelAnalyzer, context.extensionUri);

  const commands: Record<string, (...args: never[]) => unknown> = {
    simulate: onQuery((target) => reporter.open(target)),
    advise: onQuery((target) => reporter.open(target, undefined, () => reporter.advise())),
    measure: onQuery(measure),
    comparePlan: onQuery(async (target) => reporter.open(target, await copiedPlan())),
    import: onDisk("import", () => importFromServer(connector, project.schema)),
    calibrate: onDisk("calibrate", () => calibrateDevice(project, analyzer)),
    workload: () => workload.open(),
    chooseSchema: () => chooseSchema(project.schema),
    compare: () => panel.open(activeTarget(), "compare"),
    sweep: () => panel.open(activeTarget(), "sweep"),
    findBest: () => panel.open(activeTarget(), "best"),
    configure,
    toggleLens,
    openExample: (name?: unknown) => openExample(context.extensionUri, name),
    // For lenses and quick fixes, not for the palette.
    showReport: async (uri: vscode.Uri, offset: number) => reporter.open(await targetAt(uri, offset)),
    compareAt: async (uri: vscode.Uri, offset: number) => panel.open(await targetAt(uri, offset), "compare"),
    showProblems,
    setParameter: async (uri: vscode.Uri, offset: number, given: GivenValue) =>
      reporter.setParameter(await targetAt(uri, offset), given),
    set: updateSetting,
  };
  context.subscriptions.push(
    reporter,
    panel,
    workload,
    showLenses(project, analyzer),
    showDiagnostics(project, analyzer),
    offerRemedies(project, panelAnalyzer),
    showStatus(project),
    showSnapshotAge(project, analyzer),
    connector.watchSettings(),
    project,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`scanlens.${name}`, run)),
    analyzer,
    panelAnalyzer,
  );
}

/** These commands write their result to a file on disk. */
function onDisk(action: string, run: () => Promise<unknown>): () => Promise<unknown> {
  return async () =>
    isVirtualWorkspace() ? warn(`Scanlens cannot ${action} in a virtual workspace. Open a folder on disk.`) : run();
}

function onQuery(run: (target: Target) => Promise<void>): () => Promise<void> {
  return async () => {
    const target = activeTarget();
    if (target) await run(target);
    else inform("Select a query, or put the cursor in one in a SQL file.");
  };
}
