/** The Compare tab: the baseline, a ready-made comparison, and the user's own scenarios. */
import { Fragment, type JSX } from "preact";
import type { About } from "../../src/vscode/panel/messages";
import type { Row } from "../../src/workspace";
import { Link } from "../elements";
import { CloseButton } from "./controls";
import { Form } from "./form";
import { Bar, CopyLinks, Explanation, Legend, longestMs } from "./rows";
import { ownRowId, useStore } from "./store";

export function CompareTab({ about: { firstOwn, menus }, rows }: { about: About; rows: readonly Row[] }): JSX.Element {
  const store = useStore();
  const { scenarios } = store.state;
  const scaleMs = longestMs(rows);
  const canAdd = firstOwn + scenarios.length < menus.maxScenarios;
  const readyMade = rows
    .slice(0, firstOwn)
    .map((row, index) => ({ id: `ready-made-${index}`, row, index, isOwn: false }));
  // The state is ahead of the results: a scenario has a row as soon as it is added.
  const own = scenarios.map((scenario, index) => {
    const row = { name: scenario.name ?? "Scenario", ...rows[firstOwn + index], scenario };
    return { id: ownRowId(index), row, index, isOwn: true };
  });
  const removed = store.saved.removed.at(-1);
  return (
    <>
      {[...readyMade, ...own].map(({ id, row, index, isOwn }) => {
        const isBaseline = !isOwn && index === 0;
        const isOpen = store.saved.openRow === id;
        return (
          <Fragment key={id}>
            <Bar id={id} row={row} isBaseline={isBaseline} scaleMs={scaleMs} />
            {isOpen && isOwn && <Form index={index} factors={menus.factors} />}
            {isOpen && <Explanation {...row} />}
            {isOpen && !isBaseline && <RowActions row={row} index={index} isOwn={isOwn} canAdd={canAdd} />}
          </Fragment>
        );
      })}
      <Legend />
      {removed && (
        <p class="removed" role="status">
          <span>Removed “{removed.name}”.</span>
          {canAdd && (
            <Link id="undo" onClick={() => store.undoRemoval()}>
              Undo
            </Link>
          )}
          <CloseButton label="Dismiss" onClick={() => store.save({ removed: [] })} />
        </p>
      )}
      <button class="add" disabled={!canAdd} onClick={() => store.addScenario({ changes: [] })}>
        {canAdd ? "+ Add scenario" : `The limit is ${menus.maxScenarios} scenarios`}
      </button>
    </>
  );
}

interface RowActionsProps {
  row: Row;
  /** Among the user's own scenarios if `isOwn`, and otherwise among the rows. */
  index: number;
  isOwn: boolean;
  canAdd: boolean;
}

function RowActions({ row: { name, scenario }, index, isOwn, canAdd }: RowActionsProps): JSX.Element {
  const store = useStore();
  const duplicate = (): void => store.addScenario({ ...scenario, name: scenario.name && `${scenario.name} (copy)` });
  return (
    <div class="drawer last">
      <CopyLinks row={index} isOwn={isOwn} />
      <p class="links">
        {canAdd && <Link onClick={duplicate}>{isOwn ? "Duplicate" : "Edit a copy"}</Link>}
        {isOwn && <Link onClick={() => store.removeScenario(index, scenario.name ?? name)}>Remove</Link>}
      </p>
    </div>
  );
}
