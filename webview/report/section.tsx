/** What the report's sections are built from. */
import type { JSX } from "preact";
import type { Action, Report } from "../../src/vscode/report/messages";
import type { Parent } from "../elements";

/** The props of a section that has buttons. */
export interface Interactive {
  report: Report;
  send: (action: Action) => void;
}

export function Section({ id, title, children }: { id: string; title: string } & Parent): JSX.Element {
  return (
    <section class="card" id={id} aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** One entry of a `<dl class="figures">`. */
export function Figure({ label, value, detail }: { label: string; value: string; detail?: string }): JSX.Element {
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        {value}
        {detail && <small>{detail}</small>}
      </dd>
    </div>
  );
}
