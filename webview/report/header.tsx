/** The top of the report: which query it is about, its parameters, and the buttons. */
import type { JSX } from "preact";
import { formatCounted } from "../../src/report/format";
import type { ParameterValue } from "../../src/report/prediction";
import { Link, Scroller, Warning } from "../elements";
import { useStatus } from "../status";
import { Button } from "../toolkit";
import type { Interactive } from "./section";

export function Header({ report, send }: Interactive): JSX.Element {
  const { prediction, origin, outdated, problems } = report;
  const { scan, target, unreleased } = prediction.summary;
  const [status, showStatus] = useStatus();
  const copy = (kind: "copy-text" | "copy-json"): void => {
    send({ kind });
    showStatus("Copied");
  };
  return (
    <header>
      {outdated !== undefined && (
        <Warning lead="Out of date.">The query as it now stands cannot be predicted: {outdated}</Warning>
      )}
      <div class="toolbar">
        <span class="badge">Simulated</span>
        {unreleased && <span class="badge">Unreleased patch</span>}
        <Link title="Go to the query" onClick={() => send({ kind: "reveal" })}>
          {origin}
        </Link>
        <div class="actions">
          <span class="status" role="status">
            {status}
          </span>
          {!prediction.writes && <Button onClick={() => send({ kind: "measure" })}>Measure on server</Button>}
          <Button onClick={() => copy("copy-text")}>Copy EXPLAIN</Button>
          <Button onClick={() => copy("copy-json")}>Copy JSON</Button>
        </div>
      </div>
      <h1>
        {prediction.writes ? (
          prediction.plan[0]!.label
        ) : (
          <>
            {scan} <span class="target">on {target}</span>
          </>
        )}
      </h1>
      <Scroller label="Query">
        <pre class="query">{prediction.query}</pre>
      </Scroller>
      {prediction.parameters.length > 0 && <Parameters report={report} send={send} />}
      {problems[0] && (
        <Warning lead={`${formatCounted(problems.length, "problem")} in the schema.`}>
          {problems[0].text}.{" "}
          <Link title="Go to the problem" onClick={() => send({ kind: "show-problems" })}>
            {problems.length > 1 ? "Show all" : "Show"}
          </Link>
        </Warning>
      )}
    </header>
  );
}

function Parameters({ report, send }: Interactive): JSX.Element {
  const { parameters } = report.prediction;
  return (
    <p class="parameters">
      {parameters.map((parameter) => (
        <Parameter {...parameter} />
      ))}
      <Link title="Give a parameter a value. The file is not changed" onClick={() => send({ kind: "set-parameter" })}>
        Set a value
      </Link>
      {parameters.some(({ extremes }) => extremes) && (
        <Link
          title="Show the most common and a rare value side by side"
          onClick={() => send({ kind: "compare-values" })}
        >
          Compare common and rare
        </Link>
      )}
    </p>
  );
}

function Parameter({ name, value, typical }: ParameterValue): JSX.Element {
  if (value === "")
    return (
      <span>
        <code>{name}</code> has no value
      </span>
    );
  return (
    <span>
      <code>{`${name} = ${value}`}</code>
      {typical && " (typical)"}
    </span>
  );
}
