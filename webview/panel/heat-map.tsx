/** A sweep of two factors: a heat map for each scenario, on one scale. Each is a table, with its figures in its cells. */
import type { JSX } from "preact";
import type { Axis, Metric, Result, Series, Sweep } from "../../src/workspace";
import { Scroller } from "../elements";
import { comparedIn } from "./rows";

/** The scale spans at least this factor, so that a small difference gets a faint shade. */
const LEAST_RANGE = 2;

export function HeatMaps({ sweep: { x, series }, y, metric }: { sweep: Sweep; y: Axis; metric: Metric }): JSX.Element {
  const valueOf = (result: Result | undefined): number | undefined => comparedIn(result)?.figures[metric].value;
  const values = series.flatMap(({ grid }) => grid.flat().flatMap((result) => valueOf(result) || []));
  const least = Math.min(...values);
  const range = Math.log(Math.max(LEAST_RANGE, Math.max(...values) / least));

  function cell(result: Result | undefined): JSX.Element {
    const [compared, value] = [comparedIn(result), valueOf(result)];
    if (!compared) return <td>{result && "n/a"}</td>;
    return (
      <td
        style={{ "--heat": value ? Math.log(value / least) / range : 0 }}
        title={`${compared.plan}: ${compared.diagnosis.title}`}
      >
        {compared.figures[metric].text}
        {compared.mark}
      </td>
    );
  }

  // The first factor runs down the page, since the side bar has height to spare and no width.
  function heatMap({ name, grid }: Series): JSX.Element {
    const label = `${name}: ${x.name} down, ${y.name} across`;
    return (
      <figure>
        <figcaption>
          <h3>{name}</h3>
        </figcaption>
        <Scroller label={label}>
          <table class={`heat ${metric}`} style={{ "--columns": y.labels.length }} aria-label={label}>
            <thead>
              <tr>
                <td />
                {y.labels.map((text) => (
                  <th scope="col">{text}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {x.labels.map((text, column) => (
                <tr>
                  <th scope="row">{text}</th>
                  {grid.map((row) => cell(row[column]))}
                </tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      </figure>
    );
  }

  return (
    <div class="maps result">
      <p class="note">
        ↓ {x.name}
        <br />→ {y.name}
      </p>
      {series.map(heatMap)}
    </div>
  );
}
