/** The indexes that a mix only pays for: those that no plan uses, and those whose keys begin another's. */
import { accessMethodOf } from "../../access/methods";
import { equal } from "../../expression/lists";
import type { Index, Table } from "../../schema/catalog";
import { BLOCK_BYTES } from "../../settings/profile";
import { MIN_SPEED_UP, sqlName } from "../advice/remedy";
import { withinBudget } from "../compare/budget";
import type { Options } from "../predict";
import { effectOf, indexesOf, tablesOf, type Effect, type IndexAdvice } from "./new-indexes";
import type { Sampled } from "./sample";
import { planOn, tryCall } from "./trial";

/** A unique index enforces something, and so is never idle. Nor is a partition's, which cannot be dropped alone. */
export function idleIndexes(mix: readonly Sampled[], options: Options): IndexAdvice[] {
  const plans = mix.flatMap(({ planned }) => planned.map(({ plan }) => plan));
  const used = new Set(plans.flatMap(indexesOf));
  const tables = new Map(plans.flatMap(tablesOf).map((table) => [`${table.schema}.${table.name}`, table]));
  return [...tables.values()]
    .filter(({ name, whole }) => name === whole.name)
    .flatMap((table) =>
      table.indexes.flatMap((index, at) => {
        const wider = table.indexes.find(
          (other, place) =>
            covers(other, index) && (other.unique || other.keys.length > index.keys.length || place > at),
        );
        const isCovered = wider && (wider.unique || used.has(wider.name) || used.has(index.name));
        if (index.unique || (used.has(index.name) && !isCovered)) return [];
        // It would be left to serve the queries of the narrower one.
        if (
          table.indexes.some((other) => other !== index && used.has(other.name) && covers(index, other)) &&
          !isCovered
        )
          return [];
        const sql = `DROP INDEX CONCURRENTLY ${sqlName({ schema: table.schema, name: index.name }, mix[0]!.variants[0]!.catalog).replace(/^public\./, "")};`;
        const reason = isCovered
          ? `Its keys begin those of ${wider.name}.`
          : `No plan of this workload uses it.${aboutForeignKey(table, index)}`;
        const effects = withinBudget(options, () => effectsOfDropping(sql, table, mix, options));
        return effects
          ? { action: "drop" as const, sql, bytes: index.statistics.pages * BLOCK_BYTES, reason, ...effects }
          : [];
      }),
    );
}

function covers(wider: Index, index: Index): boolean {
  const isPlain = (each: Index): boolean => accessMethodOf(each).canOrder && each.predicate.length === 0;
  const isShared = ({ expression, operatorClass, descending }: Index["keys"][0], at: number): boolean => {
    const other = wider.keys[at];
    return (
      !!other &&
      equal(expression, other.expression) &&
      operatorClass === other.operatorClass &&
      descending === other.descending
    );
  };
  return (
    wider !== index && isPlain(wider) && isPlain(index) && index.include.length === 0 && index.keys.every(isShared)
  );
}

function aboutForeignKey({ foreignKeys }: Table, { keys: [first] }: Index): string {
  const key = foreignKeys.find(
    ({ columns }) => first?.expression.kind === "column" && columns.includes(first.expression.name),
  );
  return key ? ` A DELETE from ${key.references().name} would need it.` : "";
}

function effectsOfDropping(
  sql: string,
  table: Table,
  mix: readonly Sampled[],
  options: Options,
): Pick<IndexAdvice, "helps" | "harms"> {
  const effects = mix
    .filter(({ planned }) => tablesOf(planned[0]!.plan).some(({ name }) => name === table.name))
    .flatMap((statement): Effect[] => {
      const [before, after] = [
        planOn(statement, (catalog) => catalog, options),
        planOn(statement, (catalog) => catalog.after(sql), options),
      ];
      if (before.plan.type !== "ModifyTable" && indexesOf(before.plan).join() === indexesOf(after.plan).join())
        return [];
      return [effectOf(statement, tryCall(before, options), tryCall(after, options))];
    });
  return {
    helps: effects.filter(({ before, after }) => after.timeMs < before.timeMs),
    harms: effects.filter(({ before, after }) => after.timeMs >= MIN_SPEED_UP * before.timeMs),
  };
}
