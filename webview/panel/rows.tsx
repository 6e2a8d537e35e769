/** Scenarios as a bar chart. Each bar is a button, which opens the scenario. */
import type { JSX } from "preact";
import type { Compared, Result, Row } from "../../src/workspace";
import type { Timings } from "../../src/report/prediction";
import { Swatch, type Tone } from "../charts";
import { Link, Note, type Parent } from "../elements";
import { useStore } from "./store";

const SEGMENTS: readonly { key: keyof Timings; tone: Tone; label: string }[] = [
  { key: "deviceWaitMs", tone: "device", label: "Device" },
  { key: "pageCacheMs", tone: "kernel", label: "Page cache" },
  { key: "handoffMs", tone: "ahead", label: "Hand-off" },
  { key: "cpuMs", tone: "memory", label: "CPU" },
];

export function comparedIn(result: Result | undefined): Compared | undefined {
  return result && "figures" in result ? result : undefined;
}

export function longestMs(rows: readonly Row[]): number {
  return Math.max(...rows.map((row) => comparedIn(row.result)?.timeMs ?? 0));
}

export function Legend(): JSX.Element {
  return (
    <p class="key note">
      {SEGMENTS.map(({ tone, label }) => (
        <Swatch tone={tone} label={label} />
      ))}
    </p>
  );
}

interface BarProps extends Parent {
  id: string;
  row: Row;
  isBaseline: boolean;
  /** The time of a bar that fills the width. */
  scaleMs: number;
}

/** The children are drawn under the name. */
export function Bar({ id, row: { name, result }, isBaseline, scaleMs, children }: BarProps): JSX.Element {
  const store = useStore();
  const isOpen = store.saved.openRow === id;
  const compared = comparedIn(result);
  return (
    <button
      id={id}
      class="row result"
      aria-expanded={isOpen}
      onClick={() => store.save({ openRow: isOpen ? undefined : id })}
    >
      <span>
        <span class="line">
          <span class="name">{name}</span>
          <strong>{result ? compared?.figures.time.text : "…"}</strong>
        </span>
        {children}
        {compared && (
          <span class="line">
            <span class="track" aria-hidden="true">
              {SEGMENTS.map(({ key, tone }) => (
                <span class={tone} style={{ width: `${(100 * compared.timings[key]) / scaleMs}%` }} />
              ))}
            </span>
            <span class={`change ${compared.verdict ?? "same"}`}>{isBaseline ? "baseline" : compared.change}</span>
          </span>
        )}
        {compared && <span class="facts">{factsOf(compared)}</span>}
        {compared?.planChanged && (
          <span class="flag">
            <b>Plan changes: </b>
            {compared.plan}
          </span>
        )}
        {compared?.warnings.map((text) => (
          <span class="flag">{text}</span>
        ))}
        {result && "reason" in result && (
          <span class="flag">
            <b>Not predicted: </b>
            {result.reason}
          </span>
        )}
      </span>
    </button>
  );
}

function factsOf({ figures: { reads, wait, distance } }: Compared): string {
  return [
    `${reads.text} ${reads.text === "1" ? "read" : "reads"}`,
    `wait ${wait.text}`,
    distance.value === undefined ? "no prefetch" : `distance ${distance.text}`,
  ].join(" · ");
}

/** Why a scenario takes as long as it does. */
export function Explanation({ result }: Row): JSX.Element | undefined {
  const compared = comparedIn(result);
  if (!compared) return undefined;
  const { diagnosis, plan, conditions } = compared;
  return (
    <div class="drawer result">
      <p>
        <strong>{diagnosis.title}. </strong>
        {diagnosis.text}
      </p>
      <Note>
        {plan} · {conditions}
      </Note>
    </div>
  );
}

/** `row` counts among the user's own scenarios if `isOwn`, and otherwise among the results. */
export function CopyLinks({ row, isOwn, children }: { row: number; isOwn: boolean } & Parent): JSX.Element {
  const store = useStore();
  return (
    <p class="links">
      Copy as
      <Link onClick={() => store.send({ kind: "copy-sql", format: "set", row, isOwn })}>SET</Link>
      <Link onClick={() => store.send({ kind: "copy-sql", format: "alter-system", row, isOwn })}>ALTER SYSTEM</Link>
      {children}
    </p>
  );
}
