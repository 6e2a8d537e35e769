/** The ground truth's scans, planned from the statistics in its dumps. */
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DEFAULT_SETTINGS, withSetting } from "../../src/settings/settings";
import { catalogOf, outline, planned } from "./rig";

const ROOT = new URL("../ground-truth/", import.meta.url);

/** A dump has no tree heights. An internal page holds this many keys of 8 bytes. */
const FANOUT = 284;

function restored(dump, kind) {
  const calls = dump.matchAll(new RegExp(`pg_restore_${kind}_stats\\((.*?)\\n\\);`, "gs"));
  return [...calls].map(([, args]) =>
    Object.fromEntries([...args.matchAll(/'(\w+)', '(.*)'/g)].map((pair) => pair.slice(1))),
  );
}

/** Nor does it have a column's extremes, so the ends of the histogram stand in. */
const ends = (bounds) => bounds?.replace(/,.*,/, ",");

function catalogFrom(dump) {
  const keys = [...dump.matchAll(/ONLY (\S+)\s+ADD CONSTRAINT (\w+) PRIMARY KEY (.*);/g)];
  const definitions = new Map([
    ...[...dump.matchAll(/^CREATE (?:TABLE public\.|(?:UNIQUE )?INDEX )(\w+)[^;]*/gm)].map(([sql, name]) => [
      name,
      sql,
    ]),
    ...keys.map(([, table, name, columns]) => [name, `CREATE UNIQUE INDEX ${name} ON ${table} ${columns}`]),
  ]);
  const relations = restored(dump, "relation")
    .filter(({ relname }) => definitions.has(relname))
    .map(({ relname, relpages, reltuples, relallvisible }) => ({
      relation: relname,
      definition: definitions.get(relname),
      pages: Number(relpages),
      rows: Number(reltuples),
      allVisiblePages: Number(relallvisible),
      levels: 1 + Math.ceil(Math.log(relpages - 1) / Math.log(FANOUT)),
    }));
  return catalogOf(
    relations,
    restored(dump, "attribute").map((row) => ({
      ...row,
      of: row.relname,
      column: row.attname,
      extremes: ends(row.histogram_bounds),
    })),
  );
}

const scansOf = (node) => [...(node["Index Name"] ? [node["Index Name"]] : []), ...(node.Plans ?? []).flatMap(scansOf)];
const typesOf = (node) => [node["Node Type"], ...(node.Plans ?? []).flatMap(typesOf)];

for (const folder of readdirSync(ROOT, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
  const read = (file) => readFileSync(new URL(`${folder.name}/${file}`, ROOT), "utf8");
  const cases = JSON.parse(read("cases.json")).filter(({ group }) => group === "scan");
  if (cases.length === 0) continue;
  const catalog = catalogFrom(read("dump.sql"));
  describe(folder.name, () => {
    test.each(cases)("$name, $cache", ({ sql, settings, measured: { Plan: real } }) => {
      const applied = Object.entries(settings).reduce(
        (all, [name, value]) => withSetting(all, name, value),
        DEFAULT_SETTINGS,
      );
      const { plan } = planned(catalog, sql, applied);
      const titles = outline(plan).map(([title]) => title);
      expect(titles).toEqual(typesOf(real).map((type) => expect.stringMatching(`^${type}`)));
      expect(titles.filter((title) => title.includes("Index")).map((title) => title.split(" ").at(-1))).toEqual(
        scansOf(real),
      );
      expect(Math.abs(plan.totalCost - real["Total Cost"])).toBeLessThan(0.01 + real["Total Cost"] / 100);
      expect(Math.abs(plan.rows - real["Plan Rows"])).toBeLessThanOrEqual(real["Plan Rows"] / 100);
    });
  });
}
