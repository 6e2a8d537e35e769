/** Where the writes go, by table, index and trigger, and the locks that are held meanwhile. */
import type { JSX } from "preact";
import { formatBytes, formatCount, formatTime } from "../../src/report/format";
import type { Writes } from "../../src/report/prediction";
import { Note, Scroller, Table } from "../elements";
import { Section } from "./section";

export function WritesAndLocks({ relations, triggers, locks }: Writes): JSX.Element {
  const written = relations.map(({ name, kind, dirtied, walBytes }) => ({
    cells: [name, kind, formatCount(dirtied), formatBytes(walBytes)],
  }));
  const fired = triggers.map(({ name, calls, reads, walBytes, timeMs }) => ({
    cells: [name, formatCount(calls), formatCount(reads), formatBytes(walBytes), formatTime(timeMs)],
  }));
  const held = locks.map(({ relation, mode, blocks = "only DDL", durationMs }) => ({
    cells: [relation, mode, blocks, formatTime(durationMs)],
  }));
  return (
    <>
      <Section id="locks" title="Locks">
        <Scroller label="Locks">
          <Table label="Locks" headings={["Relation", "Mode", "Blocks", "For"]} rows={held} />
        </Scroller>
        <Note>A lock is held to the end of its transaction.</Note>
      </Section>
      <Section id="writes" title="Writes">
        <Scroller label="Writes">
          <Table label="Writes by relation" headings={["Relation", "Kind", "Dirtied", "WAL"]} rows={written} />
        </Scroller>
      </Section>
      {fired.length > 0 && (
        <Section id="triggers" title="Triggers">
          <Scroller label="Triggers">
            <Table label="Triggers" headings={["Trigger", "Calls", "Read", "WAL", "Time"]} rows={fired} />
          </Scroller>
        </Section>
      )}
    </>
  );
}
