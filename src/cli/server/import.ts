/** scanlens import */
import { importSnapshot, importStatements } from "../../connection";
import { formatCounted } from "../../report/format";
import { SEE_HELP, UsageError, type Command } from "../command";
import { complain, print } from "../terminal";
import { ABOUT_CONNECTING, CONNECTION_OPTIONS, connectionOf, onServer } from "./connection";
import { reporting } from "./dialogue";

/** More would not fit the importer's memory, however narrow the rows. */
const MAX_BLOCKS_OPTION = 10_000_000;

export const importCommand: Command = {
  operands: "SNAPSHOT.sql",
  summary: "save a server's schema, statistics and settings",
  details: `It only reads, and needs no superuser or extension. It replaces a file only if
that is a whole snapshot. By default the snapshot holds no row's text, and its
numbers and times are rounded, so that it can be committed.\n\n${ABOUT_CONNECTING}`,
  options: {
    ...CONNECTION_OPTIONS,
    schema: { value: "NAME", help: "take only this schema; may be repeated" },
    values: { optionalValue: "COLUMNS", help: "keep sample values, of all columns or of those named: a.b,c.*" },
    "max-blocks": { value: "N", help: "read at most N blocks of each table and its indexes (default up to 30000)" },
    statements: { value: "FILE", help: "also save pg_stat_statements there, with no literals, for scanlens workload" },
    "no-samples": { help: "read no rows, and so leave layouts to their correlation" },
  },
  run: (call) =>
    reporting(async () => {
      const [path, ...more] = call.operands;
      // A URL here may hold a password, so it is not repeated.
      if (path === undefined || more.length > 0 || /:\/\/|=/.test(path))
        throw new UsageError(`import takes one file to write, and the server after --dbname${SEE_HELP}`);
      const values = call.all("values").includes("") ? ("all" as const) : call.all("values");
      const maxBlocks = call.count("max-blocks", MAX_BLOCKS_OPTION);
      const choices = { schemas: call.all("schema"), sample: !call.has("no-samples"), maxBlocks, values };
      const list = call.last("statements");
      // The statements come first, so that the import's own are not among them.
      const [statements, imported] = await onServer(
        connectionOf(call),
        async (options) =>
          [
            list === undefined ? undefined : await importStatements(list, options),
            await importSnapshot(path, { ...options, ...choices }),
          ] as const,
      );
      if (statements !== undefined) print(`Wrote ${list!}: ${formatCounted(statements, "statement")}.`);
      for (const warning of imported.warnings) complain(`scanlens: warning: ${warning}`);
      const contents = `${formatCounted(imported.tables, "table")}, ${formatCounted(imported.sampledColumns, "sampled column")}`;
      print(`Wrote ${path}: ${contents}, from PostgreSQL ${imported.version}.`);
      return 0;
    }),
};
