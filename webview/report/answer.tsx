/** The report's first section: how long the query takes, the bottleneck, and the main figures. */
import type { JSX } from "preact";
import {
  describeUnknown,
  formatBytes,
  formatCount,
  formatFactor,
  formatRange,
  formatRoughly,
  formatShare,
  formatTime,
} from "../../src/report/format";
import type { Benchmark, Heaviest, Prediction, Prefetch, Summary, Writes } from "../../src/report/prediction";
import { Link, Warning } from "../elements";
import { Figure, type Interactive } from "./section";

export function Answer({ report: { prediction }, send }: Interactive): JSX.Element {
  const { summary, diagnosis, benchmark, heaviest } = prediction;
  const { timeMs, cache, device, server, assumedRows, partial, range } = summary;
  return (
    <section class="answer" aria-label="Answer">
      <div class="verdict">
        <div class="time">
          <p class="value">
            <span class="about">≈ </span>
            {formatTime(timeMs)}
          </p>
          <Link title="Change the server, device or cache state" onClick={() => send({ kind: "configure" })}>
            {cache} · {device} · {server}
          </Link>
        </div>
        <div>
          <h2>{diagnosis.title}</h2>
          <p>{diagnosis.text}</p>
        </div>
      </div>
      <MainFigures {...prediction} />
      {benchmark && <BenchmarkFigures {...benchmark} />}
      {heaviest && <HeaviestFigures {...heaviest} />}
      {range.unknown && <Warning lead="The range is wide.">{describeUnknown(range.unknown)}</Warning>}
      {partial !== undefined && <Warning lead="Predicted in part.">{partial}</Warning>}
      {assumedRows !== undefined && (
        <Warning lead={`The table's size is a guess: ${formatCount(assumedRows)} rows.`}>
          State it in a comment above the query, such as <code>-- scanlens: my_table rows=10M</code>
        </Warning>
      )}
    </section>
  );
}

function WriteFigures({ summary, writes }: { summary: Summary; writes: Writes }): JSX.Element {
  const { dirtied, walBytes, walImageBytes, newBytes, locks } = writes;
  const lock = locks.find(({ blocks }) => blocks);
  return (
    <dl class="figures headline">
      <Figure label="Blocks read" {...readsFigure(summary)} />
      <Figure
        label="Blocks dirtied"
        value={formatCount(dirtied)}
        detail={newBytes > 0 ? `${formatBytes(newBytes)} more on disk` : undefined}
      />
      <Figure
        label="WAL"
        value={formatBytes(walBytes)}
        detail={walBytes > 0 ? `${formatShare(walImageBytes / walBytes)} page images` : undefined}
      />
      <Figure label="Others wait" value={lock ? formatTime(lock.durationMs) : "no"} detail={lock?.blocks} />
    </dl>
  );
}

function MainFigures({ summary, prefetch, writes }: Prediction): JSX.Element {
  if (writes) return <WriteFigures summary={summary} writes={writes} />;
  const { reads, hits, rows, prefetchDistance } = summary;
  return (
    <dl class="figures headline">
      <Figure label="Blocks read" {...readsFigure(summary)} />
      <Figure label="Buffer hits" value={formatCount(hits)} />
      <Figure label="Rows" value={formatCount(rows)} />
      <Figure
        label="Prefetch distance"
        value={prefetchDistance === undefined ? "none" : formatCount(prefetchDistance)}
        detail={reads > 0 ? distanceDetail(prefetch) : undefined}
      />
    </dl>
  );
}

function readsFigure({ reads, readBytes, range }: Summary): { value: string; detail?: string } {
  if (range.unknown) return { value: formatRange(range), detail: `${formatCount(reads)} simulated` };
  const ends = range.low < range.high ? ` · range ${formatCount(range.low)} to ${formatCount(range.high)}` : "";
  return { value: formatCount(reads), detail: reads > 0 ? formatBytes(readBytes) + ends : undefined };
}

/** For the most common value of each parameter that has none. */
function HeaviestFigures({ parameters, plan, rows, reads, timeMs }: Heaviest): JSX.Element {
  const values = parameters.map(({ name, value }) => `${name} = ${value}`).join(", ");
  return (
    <dl class="figures headline" aria-label="Heaviest value">
      <Figure label="With the heaviest value" value={`≈ ${formatTime(timeMs)}`} detail={values} />
      <Figure label="Its blocks read" value={formatCount(reads)} detail={plan} />
      <Figure label="Its rows" value={formatCount(rows)} />
    </dl>
  );
}

function distanceDetail({ patch, whyNot, shareOfRuns = 1 }: Prefetch): string | undefined {
  if (patch) return `unreleased patch: ${formatFactor(patch.speedUp)}`;
  return shareOfRuns < 1 ? `in ${formatShare(shareOfRuns)} of runs` : whyNot;
}

/** For a pgbench script, whose parameters are drawn at random. */
function BenchmarkFigures({ runs, stddevMs, p5Ms, p95Ms, tps }: Benchmark): JSX.Element {
  return (
    <dl class="figures headline">
      <Figure label="Transactions a second" value={formatRoughly(tps)} detail="one client" />
      <Figure label="Standard deviation" value={formatTime(stddevMs)} />
      <Figure label="Random draws" value={formatCount(runs)} />
      <Figure label="5th to 95th percentile" value={`${formatTime(p5Ms)} to ${formatTime(p95Ms)}`} />
    </dl>
  );
}
