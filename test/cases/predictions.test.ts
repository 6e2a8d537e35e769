// Predictions from a script, against a real server that has run it.
import { beforeAll, describe, expect, test } from "vitest";
import { useServer } from "../connection/helpers";
import { allPostgresBins, hasPostgres } from "../connection/server.mjs";
import { accessesOf, joinsOf, nodesOf, prediction, scansOf } from "../script";
import { casesOf, factorBetween, load, realPlan, SERIAL, setupOf } from "./cases";

const predictionOf = (folder, { prelude, sql }, settings = {}) =>
  prediction(`${setupOf(folder)}\n${prelude}\n${sql}`, { ...SERIAL, ...settings }, { previewPatch: false });

describe.runIf(hasPostgres())("on PostgreSQL 18", () => {
  const server = useServer({ settings: SERIAL });

  describe.each(["shapes", "query-shapes", "indexes"])("%s", (folder) => {
    beforeAll(() => load(server, folder));
    test.each(casesOf(folder))("$name has the server's scans and reads", (each) => {
      const [{ explain }, real] = [predictionOf(folder, each), realPlan(server, folder, each)];
      expect(explain.Partial).toBeUndefined();
      expect(scansOf(explain.Plan)).toBe(scansOf(real));
      expect(factorBetween(explain.Plan["Shared Read Blocks"], real["Shared Read Blocks"])).toBeLessThan(1.25);
    });
  });

  describe("vectors", () => {
    beforeAll(() => load(server, "vectors"));
    test.each(casesOf("vectors"))("$name has the server's scan, and its reads are in the range", (each) => {
      const [{ explain, diagnosis }, real] = [predictionOf("vectors", each), realPlan(server, "vectors", each)];
      const [low, high] = explain["Read Blocks Range"];
      expect(scansOf(explain.Plan)).toBe(scansOf(real));
      expect(real["Shared Read Blocks"]).toBeGreaterThanOrEqual(low);
      expect(real["Shared Read Blocks"]).toBeLessThanOrEqual(high);
      expect(diagnosis.title === "Fewer rows than the LIMIT").toBe(real["Actual Rows"] < real["Plan Rows"]);
    });
  });
});

describe.runIf(hasPostgres()).each(allPostgresBins)("the server in %s", (bin) => {
  const server = useServer({ bin, settings: SERIAL }, setupOf("versions"));
  const joinTypesOf = (plan) => nodesOf(plan).flatMap((node) => node["Join Type"] ?? []);

  test.for(casesOf("versions"))("$name has its plan and buffer accesses", (each, { skip }) => {
    const version = Math.floor(server.psql("SHOW server_version_num") / 10000);
    skip(version < 14, "Scanlens imitates 14 and later");
    const ours = predictionOf("versions", each, { "scanlens.server": String(version) }).explain.Plan;
    const real = realPlan(server, "postgres", each, "");
    for (const describePlan of [scansOf, joinsOf, joinTypesOf]) expect(describePlan(ours)).toEqual(describePlan(real));
    expect(factorBetween(accessesOf(ours), accessesOf(real))).toBeLessThan(1.25);
  });
});
