/** The page's side of its link to the extension. */
import type { Action, Report, ToPage } from "../src/vscode/report/messages";

/** What the reader has done to the page. VS Code keeps it while the page is hidden. */
export interface ViewState {
  scrollY: number;
  openIds: string[];
}

declare function acquireVsCodeApi(): {
  postMessage(action: Action): void;
  getState(): ViewState | undefined;
  setState(state: ViewState): void;
};

export const host = acquireVsCodeApi();

export function onReport(listener: (report: Report) => void): void {
  addEventListener("message", ({ origin, data }: MessageEvent<Partial<ToPage> | null>) => {
    if (origin === window.origin && data?.kind === "report" && data.report) listener(data.report);
  });
}
