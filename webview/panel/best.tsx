/** The Find best tab: the recommended changes, and what each setting does by itself. */
import { Fragment, type JSX } from "preact";
import type { Best, Finding, Need } from "../../src/workspace";
import { Note, Table, type Row } from "../elements";
import { Bar, CopyLinks, Explanation, Legend, longestMs } from "./rows";
import { useStore } from "./store";

export function BestTab({ best }: { best?: Best }): JSX.Element {
  const store = useStore();
  if (best?.verdict === undefined)
    return <Note>Searching the I/O settings for the smallest change that gets most of the gain.</Note>;
  const { verdict, rows, findings } = best;
  const scaleMs = longestMs(rows);
  return (
    <>
      <p class="verdict result" role="status">
        {verdict}
      </p>
      {rows.map((row, at) => {
        const id = `best-${at}`;
        const { changes } = row.scenario;
        return (
          <Fragment key={id}>
            <Bar id={id} row={row} isBaseline={at === 0} scaleMs={scaleMs}>
              {at > 0 && (
                <span class="changes">
                  {changes.map(([name, value]) => (
                    <code>{`${name} = ${value}`}</code>
                  ))}
                  {row.need && <NeedBadge need={row.need} />}
                </span>
              )}
            </Bar>
            {(store.saved.openRow === id || rows.length === 1) && <Explanation {...row} />}
            {at > 0 && (
              <div class="under result">
                <CopyLinks row={at} isOwn={false}>
                  <button
                    class="link aside"
                    title="Add to your scenarios"
                    onClick={() => store.addScenario({ changes })}
                  >
                    Keep
                  </button>
                </CopyLinks>
              </div>
            )}
          </Fragment>
        );
      })}
      <Legend />
      <div class="findings result">
        <Table label="Each setting" headings={["What each setting does", "Takes"]} rows={findings.map(findingRow)} />
      </div>
    </>
  );
}

/** What it takes to apply a change, such as a reload or a restart. */
function NeedBadge({ need }: { need: Need }): JSX.Element {
  return <span class={`need ${need}`}>{need}</span>;
}

const EFFECT_CLASSES: Partial<Record<Finding["effect"], string>> = { helps: "helps", "changes nothing": "zero" };

function findingRow({ name, now, need, effect, text }: Finding): Row {
  const setting = (
    <span>
      <code>{name}</code>
      <span>
        now {now} · <span class="effect">{text}</span>
      </span>
    </span>
  );
  return { cells: [setting, <NeedBadge need={need} />], class: EFFECT_CLASSES[effect] };
}
