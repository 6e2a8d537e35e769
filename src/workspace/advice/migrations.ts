/** Remedies for DDL that blocks others: the forms of it that do their long work under a weaker lock. */
import { quoteIdentifier } from "../../expression/identifier";
import { formatTime } from "../../report/format";
import type { Query } from "../script/query";
import { nextStatementMs } from "./costs";
import { sqlName, type Baseline, type Candidate } from "./remedy";
import { applyReplacements, spelled, wordsIn } from "./rewrite/text";

export function migrationCandidates(baseline: Baseline): Candidate[] {
  return [concurrently, notValid, notNullByCheck].flatMap((find) => find(baseline) ?? []);
}

/** It cannot run in a transaction block, nor build a partitioned table's index. */
function concurrently({ query }: Baseline): Candidate | undefined {
  const { text, utility, transaction, catalog } = query;
  const words = wordsIn(text);
  const keyword = words.find(({ word, depth }) => depth === 0 && /^(index|table)$/.test(word));
  if (!utility || !/^(CREATE INDEX|REINDEX)$/.test(utility.tag) || (utility.isConcurrent ?? transaction) || !keyword)
    return undefined;
  if (utility.tag === "CREATE INDEX" && catalog.table(utility.actions[0]!.relation).partitioning) return undefined;
  const price =
    "It scans the table twice, waits for older transactions, and cannot run in a transaction block. If it fails, it leaves an invalid index to drop.";
  return {
    ...inPlaceOf(query, [applyReplacements(text, [{ start: keyword.end, end: keyword.end, text: " CONCURRENTLY" }])]),
    kind: "CONCURRENTLY",
    title: "Build it CONCURRENTLY",
    price: () => ({ price, caution: "not in a transaction" }),
  };
}

function notValid(baseline: Baseline): Candidate | undefined {
  const { query } = baseline;
  const { text, utility, catalog } = query;
  const words = wordsIn(text);
  const at = words.findIndex(({ word }) => word === "add");
  const isAlone = !words.some(({ word, depth }) => word === "," && depth === 0);
  const [, named, kind] = /^add (constraint \S+ )?(check|foreign)\b/.exec(spelled(words.slice(at))) ?? [];
  if (!utility?.actions[0]!.work || !kind || !isAlone) return undefined;
  const { relation } = utility.actions[0];
  const name = named
    ? text.slice(words[at + 2]!.start, words[at + 2]!.end)
    : unusedName(query, `${relation.name}_${kind === "check" ? "check" : "fkey"}`);
  const [{ end }, last] = [words[at]!, words.at(-1)!.end];
  const added = applyReplacements(text, [
    { start: end, end, text: named ? "" : ` CONSTRAINT ${name}` },
    { start: last, end: last, text: " NOT VALID" },
  ]);
  return {
    ...inPlaceOf(query, [added, `ALTER TABLE ${sqlName(relation, catalog)} VALIDATE CONSTRAINT ${name}`]),
    kind: "NOT VALID",
    title: "Add it NOT VALID, and then validate it",
    price: (after) => priceOfValidating(after, baseline),
  };
}

/** SET NOT NULL scans nothing if a valid CHECK proves it. */
function notNullByCheck(baseline: Baseline): Candidate | undefined {
  const { query } = baseline;
  const [action, another] = query.utility?.actions ?? [];
  if (action?.work?.kind !== "setNotNull" || another) return undefined;
  const alter = `ALTER TABLE ${sqlName(action.relation, query.catalog)}`;
  const name = unusedName(query, `${action.work.column}_is_not_null`);
  return {
    ...inPlaceOf(query, [
      `${alter} ADD CONSTRAINT ${name} CHECK (${quoteIdentifier(action.work.column)} IS NOT NULL) NOT VALID`,
      `${alter} VALIDATE CONSTRAINT ${name}`,
      query.text,
      `${alter} DROP CONSTRAINT ${name}`,
    ]),
    kind: "NOT VALID",
    title: "Prove it first with a CHECK that is added NOT VALID",
    price: (after) => priceOfValidating(after, baseline),
  };
}

function priceOfValidating(after: Query, { options }: Baseline): ReturnType<Candidate["price"]> {
  const time = formatTime(nextStatementMs(after, options));
  return {
    price: `VALIDATE then takes ${time}, and blocks no reads or writes. It must run in a later transaction, or the first lock is held all the while.`,
    caution: "needs two transactions",
  };
}

function unusedName({ catalog, utility }: Query, wanted: string): string {
  const { relation } = utility!.actions[0]!;
  const taken = [...catalog.constraints(relation).checks, ...catalog.table(relation).foreignKeys].map(
    ({ name }) => name,
  );
  let name = wanted;
  for (let number = 1; taken.includes(name); number++) name = `${wanted}${number}`;
  return quoteIdentifier(name);
}

function inPlaceOf({ span: { start, end } }: Query, statements: string[]): Omit<Candidate, "kind" | "title" | "price"> {
  const text = statements.join(";\n");
  return { sql: `${text};`, edit: { start, end, text }, scenario: { changes: [], query: text }, lowers: "blockedMs" };
}
