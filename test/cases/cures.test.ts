// The first remedy for each reported slow query, applied on a real server.
import { describe, expect, test } from "vitest";
import { useServer } from "../connection/helpers";
import { hasPostgres } from "../connection/server.mjs";
import { advise } from "../core";
import { applied, open } from "../workspace/advice/rig";
import { casesOf, factorBetween, load, realPlan, SERIAL, setupOf } from "./cases";

/** Roles cannot change tables, so a remedy's DDL is run apart from the session's own statements. */
const IS_OF_SESSION = /^(SET|PREPARE|EXECUTE|SELECT(?! gin_))/;

describe.runIf(hasPostgres())("on a real server", () => {
  const server = useServer({ settings: SERIAL });

  test.each([
    ["correlated", "statistics"],
    ["distinct-on", "LATERAL"],
    ["function-body", "index"],
    ["generic-plan", "plan_cache_mode"],
    ["gin-pending", "pending list"],
    ["like-prefix", "index"],
    ["not-in", "work_mem", "NOT EXISTS"],
    ["numeric-cast", "cast"],
    ["or-join", "UNION"],
    ["rls-or", "policy"],
    ["trigram", "trigram index"],
    ["volatile-functions", "sub-select"],
  ])("%s is cured by %s", (folder, ...kinds) => {
    const [before] = casesOf(folder);
    const text = `${before.prelude}\n${before.sql}`;
    const { remedies } = advise(open(text, { schema: setupOf(folder), overrides: Object.entries(SERIAL) }));
    expect(remedies.slice(0, kinds.length).map(({ kind }) => kind)).toEqual(kinds);

    load(server, folder);
    const rowsOf = ({ prelude, sql }) => server.psql(`${prelude}\n${sql}`, folder).split("\n").sort();
    const rows = rowsOf(before);
    for (const { edit, after } of remedies.slice(0, kinds.length)) {
      const statements = applied(text, edit)
        .trim()
        .split(/(?<=;)\n/);
      const session = statements.filter((statement) => IS_OF_SESSION.test(statement));
      server.psql(statements.filter((statement) => !session.includes(statement)).join("\n"), folder);
      const cured = { prelude: session.slice(0, -1).join("\n"), sql: session.at(-1) };
      expect(rowsOf(cured)).toEqual(rows);
      expect(factorBetween(realPlan(server, folder, cured)["Shared Read Blocks"], after.reads)).toBeLessThan(1.5);
    }
  });
});
