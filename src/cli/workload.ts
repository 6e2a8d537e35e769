/** `scanlens workload`: what each query of a mix costs once the caches have settled, and which indexes suit the whole. */
import { readCalls, weighted } from "../files/calls";
import { FileError } from "../files/read";
import { rounded } from "../report/explain-json";
import {
  formatBytes,
  formatCount,
  formatCounted,
  formatEffects,
  formatGrowth,
  formatRoughly,
  formatShare,
  formatTime,
} from "../report/format";
import { real } from "../settings/values";
import type { IndexAdvice, Source, WorkloadReport } from "../workspace";
import { UsageError, type Call, type Command } from "./command";
import { readSource } from "./files";
import { projectOf } from "./project";
import { ABOUT_FILES, placeOf, QUERY_OPTIONS, scriptOf } from "./queries";
import { complain, print, printJson, wrapped } from "./terminal";

const MAX_CLIENTS = 10_000;
const SHOWN_QUERIES = 20;
const BAR_COLUMNS = 40;

const { project, set, param } = QUERY_OPTIONS;

export const workload: Command = {
  operands: "[FILE...]",
  summary: "find the queries that matter, the cache they need and their indexes",
  details: `Each query of the files runs once, or as "-- scanlens: calls=N" above it says.\n\n${ABOUT_FILES}`,
  options: {
    calls: {
      value: "FILE",
      help: "pg_stat_statements as CSV or JSON, a log, or a pgbench SCRIPT@WEIGHT; may be repeated",
    },
    clients: { value: "N", help: "the clients that send calls without a pause (default 1)" },
    "max-index-size": { value: "SIZE", help: "the room for new indexes (default half the tables'); 0 advises none" },
    project,
    set,
    param,
    format: { value: "FORMAT", help: "text (the default) or json" },
  },
  async run(call, workspace) {
    const [format, clients] = [call.choice("format", ["text", "json"]), call.count("clients", MAX_CLIENTS) ?? 1];
    const maxIndexBytes = indexRoomOf(call);
    const paths = call.has("calls") ? call.all("calls") : (projectOf(call)?.calls ?? []);
    const { queries, passedOver } = await scriptOf(call, workspace, true, paths.map(callsSource));
    const report = workspace.workload(queries, { clients, maxIndexBytes });
    for (const each of passedOver) complain(`${placeOf(each)}: left out: ${each.reason}`);
    if ("reason" in report) throw new UsageError(report.reason);
    for (const { place, reason } of report.leftOut) complain(`${place}: left out: ${reason}`);
    if (format === "json") printJson(asJson(report));
    else print(asText(report));
    return 0;
  },
};

function indexRoomOf(call: Call): number | undefined {
  const text = call.last("max-index-size");
  const kb = text === undefined ? undefined : real(0, Number.MAX_VALUE, "kB").parse(text);
  if (text !== undefined && kb === undefined)
    throw new UsageError(`--max-index-size must be a size such as 2GB, not "${text}"`);
  return kb && 1024 * kb;
}

function callsSource(given: string): Source {
  const [path, weight] = weighted(given);
  const source = { ...readSource(path), weight, isApplication: true };
  try {
    const embedded = readCalls(source.text);
    return embedded ? { ...source, embedded, isLog: true } : source;
  } catch (error) {
    throw error instanceof FileError ? new UsageError(`cannot read ${path}: ${error.message}`) : error;
  }
}

function asText(report: WorkloadReport): string {
  const { conditions, clients, sharedBuffersBytes, queries, hitRatio, capacity, maxIops, curves, indexes } = report;
  const { callsPerSecond, iops, deviceSaturatesAt, limitedBy } = capacity;
  const rows = queries
    .slice(0, SHOWN_QUERIES)
    .map(({ name, calls, reads, timeMs, shares, partial }) => [
      ...[formatShare(shares.timeMs), formatShare(shares.reads), formatShare(shares.walBytes)],
      ...[
        formatCount(calls),
        formatRoughly(reads),
        formatTime(timeMs),
        name + (partial === undefined ? "" : " (partial)"),
      ],
    ]);
  const limit = maxIops !== undefined ? ` of the device's ${formatCount(maxIops)}` : "";
  const saturation =
    deviceSaturatesAt !== undefined
      ? ` The device saturates at ${formatRoughly(deviceSaturatesAt)} calls a second.`
      : "";
  const grown = queries.flatMap(({ name, growth }) =>
    growth ? wrapped(`${name}: ${formatGrowth(growth)}`, "  ") : [],
  );
  return [
    aligned([["Time", "Reads", "WAL", "Calls", "Reads/call", "Time/call", "Query"], ...rows]) +
      (queries.length > SHOWN_QUERIES ? `\n${queries.length - SHOWN_QUERIES} more are in --format json.` : ""),
    wrapped(
      `Simulated on ${conditions}, with ${formatBytes(sharedBuffersBytes)} of shared buffers. The hit ratio is ${(100 * hitRatio).toFixed(1)}%. ` +
        `${formatCounted(clients, "client")}: ${formatRoughly(callsPerSecond)} calls a second, and ${formatRoughly(iops)} IOPS${limit}.${saturation} More clients would be limited by ${limitedBy}.`,
    ),
    `Reads in a call, by shared_buffers\n${plotted(curves.sharedBuffers)}`,
    `Reads from the device in a call, by memory\n${plotted(curves.memory)}`,
    ...(grown.length > 0 ? [`As the data grows\n${grown.join("\n")}`] : []),
    ...indexes.map(indexText),
  ].join("\n\n");
}

/** The last column is left as it is. */
function aligned(rows: readonly string[][]): string {
  const widths = rows[0]!.map((_, at) => Math.max(...rows.map((row) => row[at]!.length)));
  return rows
    .map((row) =>
      row
        .map((cell, at) => (at < row.length - 1 ? cell.padStart(widths[at]!) : cell))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

function plotted(curve: WorkloadReport["curves"]["memory"]): string {
  const most = Math.max(...curve.map(({ reads }) => reads), 0.01);
  return aligned(
    curve.map(({ bytes, reads }) => [
      formatBytes(bytes),
      formatRoughly(rounded(reads, 3)),
      "#".repeat(Math.round((BAR_COLUMNS * reads) / most)),
    ]),
  );
}

function indexText({ sql, bytes, reason, helps, harms }: IndexAdvice): string {
  const effects = Object.entries({ Helps: helps, Harms: harms }).filter(([, { length }]) => length > 0);
  return [
    sql,
    wrapped(`${formatBytes(bytes)}. ${reason}`, "  "),
    ...effects.map(([word, each]) => wrapped(formatEffects(each), `  ${word}: `)),
  ].join("\n");
}

function asJson({ clients, queries, leftOut, hitRatio, capacity, maxIops, curves, indexes }: WorkloadReport): object {
  const curveOf = (curve: typeof curves.memory): object[] =>
    curve.map(({ bytes, reads }) => ({ Bytes: bytes, Reads: rounded(reads, 3) }));
  const effectsOf = (effects: IndexAdvice["helps"]): object[] =>
    effects.map(({ name, before, after }) => ({
      Name: name,
      "Time Before": rounded(before.timeMs, 3),
      "Time After": rounded(after.timeMs, 3),
      "Reads Before": Math.round(before.reads),
      "Reads After": Math.round(after.reads),
    }));
  return {
    Simulated: true,
    Queries: queries.map(({ name, place, text, calls, reads, hits, walBytes, timeMs, shares, partial, growth }) => ({
      Name: name,
      Place: place,
      "Query Text": text,
      Calls: rounded(calls, 3),
      "Shared Read Blocks": rounded(reads, 3),
      "Shared Hit Blocks": rounded(hits, 3),
      "WAL Bytes": Math.round(walBytes),
      "Execution Time": rounded(timeMs, 3),
      "Share of Reads": rounded(shares.reads, 4),
      "Share of WAL": rounded(shares.walBytes, 4),
      "Share of Time": rounded(shares.timeMs, 4),
      Partial: partial,
      Growth: growth && formatGrowth(growth),
    })),
    "Left Out": leftOut.map(({ place, text, calls, reason }) => ({
      Place: place,
      "Query Text": text,
      Calls: calls,
      Reason: reason,
    })),
    "Hit Ratio": rounded(hitRatio, 5),
    Clients: clients,
    "Calls per Second": rounded(capacity.callsPerSecond, 2),
    IOPS: rounded(capacity.iops, 1),
    "Max IOPS": maxIops,
    "Device Saturates At": capacity.deviceSaturatesAt && rounded(capacity.deviceSaturatesAt, 2),
    "Reads by Shared Buffers": curveOf(curves.sharedBuffers),
    "Reads by Memory": curveOf(curves.memory),
    Indexes: indexes.map(({ action, sql, bytes, reason, helps, harms }) => ({
      Action: action,
      SQL: sql,
      Bytes: bytes,
      Reason: reason,
      Helps: effectsOf(helps),
      Harms: effectsOf(harms),
    })),
  };
}
