/** The workload's page: which queries matter, how large a cache they need, and their indexes. */
import type { JSX } from "preact";
import {
  formatBytes,
  formatCount,
  formatCounted,
  formatEffects,
  formatGrowth,
  formatRoughly,
  formatShare,
  formatTime,
} from "../../src/report/format";
import type { Action, ToPage } from "../../src/vscode/workload/messages";
import type { WorkloadReport } from "../../src/workspace";
import { Link, Note, Scroller, Table } from "../elements";
import { mount, onMessage } from "../host";
import { Figure, Section } from "../report/section";
import { Button } from "../toolkit";
import { Sizes } from "./sizes";

const CLIENTS = [1, 4, 16, 64];

const host = acquireVsCodeApi<Action, unknown>();
const send = (action: Action): void => host.postMessage(action);

function Page({ report, status, hasIndexes }: ToPage): JSX.Element {
  return (
    <main>
      <header>
        <div class="toolbar">
          <span class="badge">Simulated</span>
          <span role="status">{status ?? report?.conditions}</span>
          <div class="actions" role="group" aria-label="Clients">
            {CLIENTS.map((clients) => (
              <Button
                appearance={clients === report?.clients ? "primary" : "secondary"}
                onClick={() => send({ kind: "run", clients, withIndexes: hasIndexes })}
              >
                {(clients === report?.clients ? "✓ " : "") + formatCounted(clients, "client")}
              </Button>
            ))}
          </div>
        </div>
        <h1>Workload</h1>
      </header>
      {report && (
        <>
          <Headline {...report} />
          <Queries {...report} />
          <Sizes {...report} />
          <Indexes report={report} hasIndexes={hasIndexes} />
        </>
      )}
    </main>
  );
}

function Headline({ hitRatio, sharedBuffersBytes, capacity, maxIops }: WorkloadReport): JSX.Element {
  const { callsPerSecond, iops, deviceSaturatesAt, limitedBy } = capacity;
  return (
    <section class="answer" aria-label="Answer">
      <dl class="figures headline">
        <Figure label="Calls a second" value={formatRoughly(callsPerSecond)} detail={`then limited by ${limitedBy}`} />
        <Figure
          label="Hit ratio"
          value={`${(100 * hitRatio).toFixed(1)}%`}
          detail={`in ${formatBytes(sharedBuffersBytes)}`}
        />
        <Figure
          label="IOPS"
          value={formatRoughly(iops)}
          detail={maxIops !== undefined ? `of ${formatCount(maxIops)}` : undefined}
        />
        <Figure
          label="The device saturates"
          value={deviceSaturatesAt !== undefined ? formatRoughly(deviceSaturatesAt) : "never"}
          detail={deviceSaturatesAt === undefined ? "all is in memory" : "calls a second"}
        />
      </dl>
    </section>
  );
}

function Queries({ queries, leftOut }: WorkloadReport): JSX.Element {
  const linkTo = (place: string, text: string, name = place): JSX.Element => (
    <Link title={text} onClick={() => send({ kind: "reveal", place })}>
      {name}
    </Link>
  );
  const rows = queries.map(({ name, place, text, calls, reads, timeMs, shares, partial }) => ({
    cells: [
      linkTo(place, text, partial === undefined ? name : `${name} (partial)`),
      ...[shares.timeMs, shares.reads, shares.walBytes].map(formatShare),
      ...[formatCount(calls), formatRoughly(reads), formatTime(timeMs)],
    ],
  }));
  return (
    <Section id="queries" title="Queries">
      <Scroller label="Queries">
        <Table
          label="Queries"
          headings={["Query", "Time", "Reads", "WAL", "Calls", "Reads a call", "Time a call"]}
          rows={rows}
        />
      </Scroller>
      {queries.map(
        ({ name, growth }) =>
          growth && (
            <Note>
              {name}: {formatGrowth(growth)}.
            </Note>
          ),
      )}
      {leftOut.map(({ place, text, reason }) => (
        <Note>
          {linkTo(place, text)} is left out: {reason}.
        </Note>
      ))}
    </Section>
  );
}

function Indexes({
  report: { indexes, clients },
  hasIndexes,
}: {
  report: WorkloadReport;
  hasIndexes: boolean;
}): JSX.Element {
  return (
    <Section id="indexes" title="Indexes">
      {!hasIndexes && (
        <div class="offer">
          <Note>Scanlens can choose the indexes to add and to drop, for all these queries together.</Note>
          <Button appearance="primary" onClick={() => send({ kind: "run", clients, withIndexes: true })}>
            Choose indexes
          </Button>
        </div>
      )}
      {hasIndexes && indexes.length === 0 && <Note>No index is worth adding or dropping.</Note>}
      <ol class="remedies">
        {indexes.map(({ sql, bytes, reason, helps, harms }, index) => (
          <li>
            <Scroller label="SQL">
              <pre>{sql}</pre>
            </Scroller>
            <p class="change">
              {formatBytes(bytes)}. {reason}
            </p>
            {helps.length > 0 && <Note>Helps: {formatEffects(helps)}</Note>}
            {harms.length > 0 && <Note>Harms: {formatEffects(harms)}</Note>}
            <div class="actions">
              <Button onClick={() => send({ kind: "copy", index })}>Copy SQL</Button>
            </div>
          </li>
        ))}
      </ol>
    </Section>
  );
}

onMessage((message: ToPage) => mount(<Page {...message} />));
send({ kind: "ready" });
