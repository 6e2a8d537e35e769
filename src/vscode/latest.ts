/** Runs work of which only the latest request matters, such as updating a view while the user types. */
import * as vscode from "vscode";

/** Long enough to span the gaps between keystrokes. */
const TYPING_PAUSE_MS = 250;

type Task = (token: vscode.CancellationToken) => Promise<void>;

/** Each request cancels the one before. */
export class Latest {
  private source?: vscode.CancellationTokenSource;
  private timer?: NodeJS.Timeout;

  run(task: Task): Promise<void> {
    this.cancel();
    this.source = new vscode.CancellationTokenSource();
    return task(this.source.token);
  }

  runAfterPause(task: Task): void {
    this.cancel();
    this.timer = setTimeout(() => void this.run(task), TYPING_PAUSE_MS);
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.source?.cancel();
  }
}
