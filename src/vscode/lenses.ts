/**
 * A lens above each query that can be predicted. VS Code takes a document's lenses all at once, so a slow job answers
 * with what it has, and has VS Code ask again when it has more.
 */
import { LANGUAGES } from "../programs/languages";
import * as vscode from "vscode";
import type { Analyzer } from "./analyzer";
import { SQL_DOCUMENTS } from "./documents";
import { codeLenses } from "./lens-links";
import type { Project } from "./project";
import { isLensOn } from "./settings/configuration";
import type { Lens } from "./worker/protocol";

/** It lasts until VS Code has taken its last lenses. */
interface Job {
  version: number;
  canceller: vscode.CancellationTokenSource;
  lenses: Promise<Lens[] | undefined>;
  isDone: boolean;
  /** VS Code has been told to ask again. Telling it twice would only put that off. */
  isAnnounced?: boolean;
}

export function showLenses(project: Project, analyzer: Analyzer): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const jobs = new Map<vscode.TextDocument, Job>();

  function end(document: vscode.TextDocument): void {
    jobs.get(document)?.canceller.cancel();
    jobs.delete(document);
  }

  async function predict(
    document: vscode.TextDocument,
    token: vscode.CancellationToken,
    onProgress: (soFar: Lens[]) => void,
  ): Promise<Lens[] | undefined> {
    const source = await project.sourceOf(document);
    if (source.embedded?.length === 0) return [];
    return analyzer.run("lenses", source, await project.contextOf(document), token, onProgress);
  }

  function start(document: vscode.TextDocument): Job {
    const canceller = new vscode.CancellationTokenSource();
    let hasAnswered = false;
    const lenses = new Promise<Lens[] | undefined>((resolve) => {
      const answer = (newest: Job["lenses"]): void => {
        job.lenses = newest;
        if (!hasAnswered) resolve(newest);
        else if (!job.isAnnounced && !canceller.token.isCancellationRequested) {
          job.isAnnounced = true;
          changed.fire();
        }
        hasAnswered = true;
      };
      const last = predict(document, canceller.token, (soFar) => answer(Promise.resolve(soFar)));
      void Promise.allSettled([last]).then(() => {
        job.isDone = true;
        answer(last);
      });
    });
    const job: Job = { version: document.version, canceller, lenses, isDone: false };
    jobs.set(document, job);
    return job;
  }

  return vscode.Disposable.from(
    changed,
    project.onDidChange(() => {
      [...jobs.keys()].forEach(end);
      changed.fire();
    }),
    vscode.workspace.onDidCloseTextDocument(end),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (jobs.get(document)?.version !== document.version) end(document);
    }),
    vscode.languages.registerCodeLensProvider([SQL_DOCUMENTS, Object.keys(LANGUAGES)].flat(), {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses(document) {
        if (!isLensOn()) return [];
        const job = jobs.get(document) ?? start(document);
        job.isAnnounced = false;
        const lenses = await job.lenses.finally(() => {
          if (job.isDone && jobs.get(document) === job) jobs.delete(document);
        });
        return lenses?.flatMap((lens) => codeLenses(document, lens));
      },
    }),
  );
}
