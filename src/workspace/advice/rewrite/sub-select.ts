/** A sub-select runs once, and an index can search for its result. That helps a query's own conditions, and a policy's. */
import { sqlName, type Baseline, type Candidate, type Rewrite } from "../remedy";
import {
  applyReplacements,
  bracketAt,
  clausesOf,
  rangeOf,
  spelled,
  textOf,
  wordsIn,
  type Replacement,
  type Word,
} from "./text";
import type { TableScan } from "../../../planner/plan-walk";
import { quoteIdentifier } from "../../../expression/identifier";
import { setUp } from "../insertion";
import type { Catalog } from "../../../schema/catalog";

const ONCE =
  "The function is called once for the statement, and no longer for each row. That matters only if its result changes from row to row.";

export function callsInSubSelects(text: string, { query }: Baseline): Rewrite[] {
  const where = clausesOf(text).get("where");
  const replacements = wrappedCalls(text, where?.body ?? [], query.catalog);
  if (replacements.length === 0) return [];
  return [
    {
      kind: "sub-select",
      title: "Call the function once, in a sub-select",
      text: applyReplacements(text, replacements),
      price: ONCE,
    },
  ];
}

export function policyCandidates({ runner, query: { catalog } }: Baseline, scan: TableScan): Candidate[] {
  const { whole } = scan.table;
  const policies =
    catalog.rowSecurity(whole)?.policies.filter(({ command }) => command === "all" || command === "select") ?? [];
  const variants = [[withCallsWrapped], [withArrays], [withCallsWrapped, withArrays]];
  const candidates = variants.flatMap((steps): Candidate[] => {
    const statements = policies.flatMap(({ name, sql = "" }) => {
      const words = wordsIn(sql);
      const at = words.findIndex(({ word, depth }) => word === "using" && depth === 0);
      const using = at < 0 ? "" : textOf(sql, bracketAt(words, at + 1));
      const rewritten = steps.reduce((text, step) => step(text, catalog), using);
      return rewritten === using
        ? []
        : `ALTER POLICY ${quoteIdentifier(name)} ON ${sqlName(whole, catalog)} USING ${rewritten};`;
    });
    if (statements.length === 0) return [];
    const how = steps.map((step) => (step === withArrays ? "compare with an array" : "call functions in sub-selects"));
    const price = `It takes a brief ACCESS EXCLUSIVE lock, and applies to every query on the table. ${steps.includes(withCallsWrapped) ? ONCE : ""}`;
    const title = `Have the policies on ${whole.name} ${how.join(" and ")}`;
    const plain: Candidate = {
      ...setUp(runner, statements),
      kind: "policy",
      title,
      price: () => ({ price: price.trim() }),
    };
    if (!("index" in scan) || scan.scanKeys.length > 0) return [plain];
    // The planner takes an array to have ten values, and may then still walk an index for the sake of a LIMIT.
    const forced = setUp(runner, [...statements, "SET enable_indexscan = off;"]);
    const forcedPrice = `${price.trim()} Set enable_indexscan for this query alone.`;
    return [
      plain,
      { ...plain, ...forced, title: `${title}, and search by them`, price: () => ({ price: forcedPrice }) },
    ];
  });
  return candidates.filter(({ sql }, at) => candidates.findIndex((other) => other.sql === sql) === at);
}

/** Built-in functions that are not folded to a constant, and that are meant to give one value for the statement. */
const OF_THE_SESSION = /^(current_setting|clock_timestamp)$/;

function withCallsWrapped(text: string, catalog: Catalog): string {
  return applyReplacements(text, wrappedCalls(text, wordsIn(text), catalog));
}

/** Calls whose arguments are all literals, unless they stand in a sub-select already. */
function wrappedCalls(text: string, words: readonly Word[], catalog: Catalog): Replacement[] {
  return words.flatMap(({ word }, at) => {
    const first = words[at - 1]?.word === "." ? at - 2 : at;
    const name = spelled(words.slice(first, at + 1)).replaceAll(" ", "");
    const isWanted =
      OF_THE_SESSION.test(word) || first < at || catalog.userFunctions(name).some(({ returnsSet }) => !returnsSet);
    if (!isWanted || words[at + 1]?.word !== "(" || /^(select|from|join)$/.test(words[first - 1]?.word ?? ""))
      return [];
    const args = bracketAt(words, at + 1);
    const isFixed = args.every(
      (each, next) => /^([(),:]|'.*|\d+|true|false)$/s.test(each.word) || args[next - 1]!.word === ":",
    );
    const call = [words[first]!, ...args];
    return isFixed ? { ...rangeOf(call), text: `(SELECT ${textOf(text, call)})` } : [];
  });
}

/** `x IN (SELECT …)` under an OR, or in a policy, is tested for each row. `x = ANY (ARRAY(SELECT …))` can use an index on x. */
function withArrays(text: string): string {
  const words = wordsIn(text);
  const at = words.findIndex((_, first) =>
    /^(?!not |\) )\S+ in \( select$/.test(spelled(words.slice(first, first + 4))),
  );
  if (at < 0) return text;
  const subquery = bracketAt(words, at + 2);
  return withArrays(
    applyReplacements(text, [
      { ...rangeOf([words[at + 1]!, ...subquery]), text: `= ANY (ARRAY${textOf(text, subquery)})` },
    ]),
  );
}
