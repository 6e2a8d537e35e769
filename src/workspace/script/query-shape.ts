/**
 * Asks the planner for the columns and the number of rows of a CREATE TABLE AS whose values cannot be worked out, such
 * as one with GROUP BY.
 */
import type { Catalogs } from "../../sources/catalog";
import type { DescribeQuery } from "../../sources/script/ddl/create";
import { outputsOf, planQuery } from "../../planner/planner";
import { settingsFrom } from "../../settings/settings";

export const queryDescriber =
  (catalogs: Catalogs): DescribeQuery =>
  ({ select, withData }, namespace, { nowUs, timeZone, parameter }) => {
    const context = { catalog: catalogs.at(namespace, nowUs), settings: settingsFrom([]), nowUs, timeZone, parameter };
    return {
      fields: outputsOf(select, context),
      rows: withData ? Math.max(1, Math.round(planQuery(select, context).plan.rows)) : undefined,
    };
  };
