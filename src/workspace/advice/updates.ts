/** Remedies for an UPDATE or a DELETE whose cost is in its writes: batches, and room for HOT updates. */
import { quoteIdentifier } from "../../expression/identifier";
import { formatCount, formatCounted } from "../../report/format";
import { outsideTransaction } from "./insertion";
import { sqlName, type Baseline, type Candidate } from "./remedy";
import { clausesOf, textOf, unusedName, wordsIn } from "./rewrite/text";

/** Few enough that a batch ends in well under a second, and enough that its commit costs little. */
const BATCH_ROWS = 1000;
const MIN_BATCHES = 5;

/** Each batch goes on from the greatest key of the one before, so no row is written twice and none is searched twice. */
export function batchCandidates({ runner, query, select, root }: Baseline): Candidate[] {
  const { text, span, catalog } = query;
  const { modifies, from } = select;
  const rows = root.children[0]?.rows ?? 0;
  if (root.plan.type !== "ModifyTable" || !modifies?.existing || modifies.inserts || rows < MIN_BATCHES * BATCH_ROWS)
    return [];
  if (from.length > 1 || select.with.length + modifies.returning.length > 0 || (query.body ?? query.transaction))
    return [];
  const { table } = root.plan.modifies;
  const [column] = table.uniqueKeys
    .flatMap(([key, another]) => (key?.kind === "column" && !another ? key.name : []))
    .filter(
      (name) =>
        table.attributes.some((each) => each.name === name && each.notNull) &&
        !modifies.set.some((each) => each.column === name),
    );
  if (column === undefined || !/^(update|delete)$/.test(wordsIn(text)[0]!.word)) return [];
  const [key, where, last] = [quoteIdentifier(column), clausesOf(text).get("where"), unusedName(wordsIn(text), "last")];
  const source = [sqlName(table, catalog), ...(modifies.alias ? [quoteIdentifier(modifies.alias)] : [])].join(" ");
  const conditions = [...(where ? [`(${textOf(text, where.body)})`] : []), `${key} > :${last}`].join(" AND ");
  const batch = `${text.slice(0, where?.previousEnd ?? wordsIn(text).at(-1)!.end)}
WHERE ${key} IN (SELECT ${key} FROM ${source} WHERE ${conditions} ORDER BY ${key} LIMIT ${BATCH_ROWS})
RETURNING ${key}`;
  const price = `The figures are for one batch of ${formatCount(rows / BATCH_ROWS)}. Commit each, and set :${last} to the greatest ${column} that it returned. Others then see the work half done.`;
  return [
    {
      kind: "batches",
      title: `Write ${formatCounted(BATCH_ROWS, "row")} at a time`,
      sql: `${batch};`,
      edit: { start: span.start, end: span.end, text: batch, parameters: runner.parameters },
      scenario: { changes: [], query: batch },
      lowers: "blockedMs",
      price: () => ({ price, caution: "must be repeated" }),
    },
  ];
}

const LOWER_FILLFACTOR = 80;

/** Only a rewrite gives the pages that are already full their room. */
export function fillfactorCandidates({ runner, query, root: { plan, details } }: Baseline): Candidate[] {
  if (plan.type !== "ModifyTable" || details["HOT Updates"] === details["Tuples Updated"]) return [];
  const { table } = plan.modifies;
  if (table.fillfactor <= LOWER_FILLFACTOR || table.partitioning) return [];
  const name = sqlName(table, query.catalog);
  const change = outsideTransaction(runner, [
    `ALTER TABLE ${name} SET (fillfactor = ${LOWER_FILLFACTOR});`,
    `VACUUM FULL ${name};`,
  ]);
  const price = `VACUUM FULL rewrites the table under an ACCESS EXCLUSIVE lock. The table, and each scan of it, then grows by ${Math.round((100 * table.fillfactor) / LOWER_FILLFACTOR - 100)}%.`;
  const title = `Leave room for HOT updates on the pages of ${table.name}`;
  return change
    ? [
        {
          ...change,
          kind: "fillfactor",
          title,
          lowers: "walBytes",
          price: () => ({ price, caution: "locks out reads and writes" }),
        },
      ]
    : [];
}
