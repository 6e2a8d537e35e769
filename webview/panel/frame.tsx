/** What all three tabs share: the query, the tab bar, the ready-made comparisons, the progress bar and the footer. */
import type { JSX } from "preact";
import { formatCount } from "../../src/report/format";
import type { Menus, Studied, Tab, View } from "../../src/vscode/panel/messages";
import type { Study, Table as ResultTable } from "../../src/workspace";
import { Disclosure, Link, Note, Scroller, Table, Warning } from "../elements";
import { Button } from "../toolkit";
import { useStore } from "./store";

const TABS: readonly { tab: Tab; label: string }[] = [
  { tab: "compare", label: "Compare" },
  { tab: "sweep", label: "Sweep" },
  { tab: "best", label: "Find best" },
];

export function Welcome(): JSX.Element {
  const store = useStore();
  return (
    <div class="welcome">
      <p>Put the cursor in a SELECT, and see what other settings, versions and devices would do to it.</p>
      <Button appearance="primary" onClick={() => store.send({ kind: "example" })}>
        Open an example
      </Button>
    </div>
  );
}

export function StorageWarning({ text }: { text: string }): JSX.Element {
  const store = useStore();
  return (
    <Warning role="alert" lead="Changes are not being saved.">
      {text} <Link onClick={() => store.send({ kind: "set-aside" })}>Move them to an editor and start afresh</Link>
    </Warning>
  );
}

export function Header({ origin, answer }: View): JSX.Element {
  const store = useStore();
  return (
    <header>
      <div class="toolbar">
        <Link title="Go to the query" onClick={() => store.send({ kind: "reveal" })}>
          {origin}
        </Link>
        <span class="badge">Simulated</span>
      </div>
      {answer && (
        <pre class="query" title={answer.query}>
          {answer.query}
        </pre>
      )}
      {answer && <Note>{answer.conditions}</Note>}
    </header>
  );
}

export function Tabs(): JSX.Element {
  const store = useStore();
  const current = TABS.findIndex(({ tab }) => tab === store.state.tab);
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step === undefined) return;
    const { tab } = TABS.at((current + step) % TABS.length)!;
    store.change({ tab }, `tab-${tab}`);
  };
  return (
    <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
      {TABS.map(({ tab, label }, at) => (
        <button
          id={`tab-${tab}`}
          role="tab"
          aria-selected={at === current}
          tabIndex={at === current ? 0 : -1}
          onClick={() => store.change({ tab })}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

export function ReadyMadeSets({ sets }: Menus): JSX.Element {
  const store = useStore();
  const { set } = store.state;
  return (
    <div class="chips" role="group" aria-label="Ready-made comparisons">
      {sets.map(({ value, label }) => (
        <button
          class="chip"
          aria-pressed={value === set}
          onClick={() => store.change({ set: value === set ? undefined : value })}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

/** It floats over the page, so that nothing moves when it appears. */
export function Progress({ isWorking, study }: { isWorking: boolean; study?: Study }): JSX.Element {
  const store = useStore();
  const { done = 0, total } = study ?? {};
  const count = total === undefined ? `${formatCount(done)} tried` : `${formatCount(done)} of ${formatCount(total)}`;
  const text = [isWorking ? "Simulating" : "Cancelled", done > 0 && count].filter(Boolean).join(": ");
  const activity = isWorking ? "working" : "cancelled";
  return (
    <>
      <div class={`progress ${activity}`}>
        {isWorking && <progress aria-label={text} max={total ?? 1} value={total === undefined ? undefined : done} />}
        {text}
      </div>
      <button class={`link cancel ${activity}`} onClick={() => store.send({ kind: isWorking ? "cancel" : "resume" })}>
        {isWorking ? "Cancel" : "Go on"}
      </button>
    </>
  );
}

export function Footer({ study, tables, notes, assumptions }: Studied): JSX.Element {
  const store = useStore();
  return (
    <>
      {study.kind === "sweep" && notes.length > 0 && <NoteList items={notes} />}
      <Disclosure id="tables" summary="Show as a table">
        {tables.map((table) => (
          <TitledTable {...table} />
        ))}
      </Disclosure>
      <Disclosure id="assumptions" summary="Assumptions">
        <NoteList items={assumptions} />
      </Disclosure>
      <p class="links">
        Copy as
        <Link onClick={() => store.send({ kind: "copy-document", format: "markdown" })}>Markdown</Link>
        <Link onClick={() => store.send({ kind: "copy-document", format: "csv" })}>CSV</Link>
      </p>
    </>
  );
}

function NoteList({ items }: { items: string[] }): JSX.Element {
  return (
    <div class="note">
      <ul>
        {items.map((item) => (
          <li>{item}</li>
        ))}
      </ul>
    </div>
  );
}

function TitledTable({ title, headings, rows }: ResultTable): JSX.Element {
  const label = title ?? headings[0]!;
  return (
    <>
      {title !== undefined && <h3>{title}</h3>}
      <Scroller label={label}>
        <Table label={label} headings={headings} rows={rows.map((cells) => ({ cells }))} />
      </Scroller>
    </>
  );
}
