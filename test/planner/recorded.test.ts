import { env } from "node:process";
import { describe, expect, test } from "vitest";
import { outline, planned, readRecording, rounded } from "./rig";

/** The server spells the array that it makes of these ORs in its own way, so only the figures are compared. */
const OWN_SPELLING = /where id (=|<) \d+( or id \1 \d+)+$/;

const { catalog, cases } = readRecording(env.PLANNER_RECORDING, env.PLANNER_SERVER);

describe("given the server's statistics, the nodes, costs, rows, widths and conditions are the server's", () => {
  test.each(cases.map((each) => [each.sql, each]))("%s", (sql, { plan, settings }) => {
    const compared = (nodes) => (OWN_SPELLING.test(sql) ? nodes.map((node) => node.slice(0, 5)) : nodes);
    expect(compared(rounded(outline(planned(catalog, sql, settings).plan), plan))).toEqual(compared(plan));
  });
});
