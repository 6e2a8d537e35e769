/** The remedies that made the query faster in simulation. They are looked for only when the user asks. */
import type { JSX } from "preact";
import { formatChange, formatTime } from "../../src/report/format";
import type { Advice } from "../../src/workspace";
import { Note, Scroller, Warning } from "../elements";
import { Button } from "../toolkit";
import { Section, type Interactive } from "./section";

export function AdviceSection(props: Interactive): JSX.Element {
  const { advice } = props.report;
  return (
    <Section id="advice" title="Advice">
      {typeof advice === "object" ? <Remedies advice={advice} {...props} /> : <Offer {...props} />}
    </Section>
  );
}

function Offer({ report, send }: Interactive): JSX.Element {
  const isWorking = report.advice === "working";
  return (
    <div class="offer">
      <p class="note" role="status">
        {isWorking
          ? "Trying remedies…"
          : "Scanlens can try indexes, CLUSTER, VACUUM, other plans and settings on this query, and show those that help."}
      </p>
      {isWorking ? (
        <Button onClick={() => send({ kind: "cancel-advice" })}>Cancel</Button>
      ) : (
        <Button appearance="primary" onClick={() => send({ kind: "advise" })}>
          Find remedies
        </Button>
      )}
    </div>
  );
}

function Remedies({ advice, report, send }: { advice: Advice } & Interactive): JSX.Element {
  const { before, gambles, remedies, tried, warmMs, withheld } = advice;
  return (
    <>
      {gambles.map(({ text }) => (
        <Warning lead="This plan is a gamble.">{text}</Warning>
      ))}
      <ol class="remedies">
        {remedies.map(({ title, price, sql, ...gain }, index) => (
          <li>
            <h3>{title}</h3>
            <p class="change">{formatChange(before, gain)}</p>
            <Scroller label="SQL">
              <pre>{sql}</pre>
            </Scroller>
            <Note>Price: {price}</Note>
            <div class="actions">
              <Button onClick={() => send({ kind: "use-remedy", index })}>
                {report.canEdit ? "Insert SQL" : "Copy SQL"}
              </Button>
              <Button onClick={() => send({ kind: "open-remedy", index })}>Open as scenario</Button>
            </div>
          </li>
        ))}
      </ol>
      {withheld.map((text) => (
        <Note>{text}</Note>
      ))}
      <Note>
        {remedies.length > 0
          ? `These are the best of ${tried} remedies tried.`
          : `None of the ${tried} remedies tried would help.`}
        {warmMs !== undefined && ` Run again at once, the query takes ${formatTime(warmMs)} as it is.`}
      </Note>
    </>
  );
}
