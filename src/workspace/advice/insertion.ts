/** Where a remedy's statements go in the query's file. */
import { attempt, Unsupported } from "../../common/unsupported";
import type { ScenarioRunner } from "../compare/runner";
import { lineStart, withItsComments, type Edit } from "../compare/edit";
import type { Change } from "./remedy";

export function aboveQuery(runner: ScenarioRunner, statements: readonly string[]): Edit {
  return above(runner.sourceText, runner.query.span.start, statements);
}

export function setUp(runner: ScenarioRunner, statements: readonly string[], offset = runner.query.span.start): Change {
  const sql = statements.join("\n");
  return { sql, edit: above(runner.sourceText, offset, statements), scenario: { changes: [], setup: sql } };
}

/**
 * For statements that cannot run in a transaction block: they go above its BEGIN. Where their table or index does not
 * exist there yet, `withinBlock` goes above the query in their place, if there is such a form.
 */
export function outsideTransaction(
  runner: ScenarioRunner,
  statements: readonly string[],
  withinBlock?: readonly string[],
): Change | undefined {
  const { transactionStart } = runner.query;
  if (transactionStart === undefined) return setUp(runner, statements);
  const outside = setUp(runner, statements, transactionStart);
  if (!(attempt(() => runner.edited(outside.edit)) instanceof Unsupported)) return outside;
  return withinBlock && setUp(runner, withinBlock);
}

function above(text: string, offset: number, statements: readonly string[]): Edit {
  const start = withItsComments(text, offset);
  const before = text.slice(lineStart(text, start), start);
  const indent = /^[ \t]*$/.test(before) ? before : "";
  return { start, end: start, text: statements.map((statement) => `${statement}\n${indent}`).join("") };
}
