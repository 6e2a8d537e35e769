/** A page's link to the extension. VS Code destroys a hidden page, and keeps only what it gave to `setState`. */
import { render, type ComponentChild } from "preact";

export interface Host<Sent, Saved> {
  postMessage(message: Sent): void;
  getState(): Partial<Saved> | undefined;
  setState(state: Saved): void;
}

declare global {
  /** It can be called only once. */
  function acquireVsCodeApi<Sent, Saved>(): Host<Sent, Saved>;
}

/** Only the extension can post from the page's own origin. */
export function onMessage(listener: (message: never) => void): void {
  addEventListener("message", ({ origin, data }) => {
    if (origin === window.origin && data) listener(data as never);
  });
}

export function mount(page: ComponentChild): void {
  render(page, document.getElementById("page")!);
}
