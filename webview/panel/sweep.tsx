/** The Sweep tab: what to vary, and a line or a heat map for each scenario. */
import type { JSX } from "preact";
import type { Factor, Menus } from "../../src/vscode/panel/messages";
import type { AxisRequest, Sweep } from "../../src/workspace";
import { FactorOptions, Field, Select, TextBox } from "./controls";
import { HeatMaps } from "./heat-map";
import { Lines } from "./lines";
import { useStore } from "./store";

export function SweepTab({ menus, sweep }: { menus: Menus; sweep?: Sweep }): JSX.Element {
  const store = useStore();
  const { metric } = store.state;
  const title = menus.metrics.find(({ value }) => value === metric)!.label;
  // A sweep starts from a factor's usual values, and a parameter has none.
  const factors = menus.factors.filter(({ group }) => group !== "Parameters");
  return (
    <>
      <div class="axes">
        <AxisFields index={0} label="Vary" factors={factors} />
        <AxisFields index={1} label="And" factors={factors} />
        <Field id="metric" label="Show">
          <Select
            id="metric"
            choices={menus.metrics}
            value={metric}
            onChange={(chosen) => store.change({ metric: chosen })}
          />
        </Field>
      </div>
      {sweep?.y && <HeatMaps sweep={sweep} y={sweep.y} metric={metric} />}
      {sweep && !sweep.y && <Lines sweep={sweep} metric={metric} title={title} />}
    </>
  );
}

function AxisFields({ index, label, factors }: { index: number; label: string; factors: Factor[] }): JSX.Element {
  const store = useStore();
  const axis = store.state.axes[index];
  const replace = (...axes: AxisRequest[]): void =>
    store.change({ axes: store.state.axes.toSpliced(index, 1, ...axes) });
  const choose = (name: string): void => replace(...(name ? [{ name, values: "" }] : []));
  return (
    <>
      <Field id={`axis-${index}`} label={label}>
        <select
          id={`axis-${index}`}
          value={axis?.name ?? ""}
          onChange={({ currentTarget }) => choose(currentTarget.value)}
        >
          {index > 0 && <option value="">nothing else</option>}
          <FactorOptions factors={factors} />
        </select>
      </Field>
      {axis && (
        <Field id={`values-${index}`} label="over">
          <TextBox
            id={`values-${index}`}
            value={axis.values}
            placeholder={factors.find(({ name }) => name === axis.name)?.usualValues ?? ""}
            aria-label={`Values of ${axis.name}`}
            title="A list such as 0,4,16. In it, 1..64 doubles and 0..32+8 steps."
            onEnter={(values) => replace({ name: axis.name, values })}
          />
        </Field>
      )}
    </>
  );
}
