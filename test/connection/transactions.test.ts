// The expected values of test/workspace/transactions.test.ts are a server's.
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { CATALOG_CASES, SETTING_CASES, TABLE } from "../workspace/transaction-cases";
import { useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

describe.runIf(hasPostgres())("on a server", () => {
  const server = useServer();
  /** As psql runs a file: an error ends only its statement. */
  const answerAfter = (sql, query) => {
    const input = `DROP TABLE IF EXISTS t; ${TABLE}\n\\o /dev/null\n${sql};\n\\o\n${query}`;
    return execFileSync(server.program("psql"), ["-XqAt"], { env: server.env, input, stdio: "pipe" }).toString().trim();
  };

  test.for(SETTING_CASES)("after %s, work_mem is %i kB", ([sql, kilobytes]) => {
    expect(answerAfter(sql, "SELECT setting FROM pg_settings WHERE name = 'work_mem'")).toBe(String(kilobytes));
  });

  test.for(CATALOG_CASES)("after %s, the indexes are %j", ([sql, indexes]) => {
    const query = "SELECT indexname FROM pg_indexes WHERE tablename = 't' ORDER BY 1";
    expect(answerAfter(sql, query)).toBe(indexes.join("\n"));
  });
});
