/**
 * The figures that a project has accepted for its queries. An entry has no file or line, and its text is normalized, so
 * moving or reformatting a query changes nothing in it.
 */
import * as v from "valibot";
import { formatBytes, formatCount, formatCounted, formatTime } from "../../report/format";
import { SettingError } from "../../settings/error";
import { normalized } from "../../sql/text/fingerprint";
import type { Outcome } from "../predict";
import type { Query } from "../script/query";
import { groupBy } from "../../common/group-by";

const VERSION = 1;

const Entry = v.object({
  name: v.optional(v.string()),
  query: v.string(),
  /** Why it was not predicted, or only in part. */
  reason: v.optional(v.string()),
  reads: v.optional(v.number()),
  timeMs: v.optional(v.number()),
  walBytes: v.optional(v.number()),
  plan: v.optional(v.array(v.string()), []),
});

const File = v.object({
  version: v.literal(VERSION, "it has a version that needs a newer Scanlens"),
  queries: v.array(Entry),
});

export type BaselineEntry = v.InferOutput<typeof Entry>;

/** A figure is clearly worse if it grows by this factor, and by this amount more. Less is within the model's error. */
const WORSE = {
  reads: { factor: 1.5, amount: 10, format: formatCount, unit: (count: number) => formatCounted(count, "read") },
  timeMs: { factor: 2, amount: 1, format: formatTime, unit: formatTime },
  walBytes: {
    factor: 2,
    amount: 100_000,
    format: formatBytes,
    unit: (bytes: number) => `${formatBytes(bytes)} of WAL`,
  },
};

export class AcceptedFigures {
  private readonly byText: Map<string, BaselineEntry[]>;

  constructor(private readonly entries: readonly BaselineEntry[] = []) {
    this.byText = groupBy(entries, ({ query }) => query);
  }

  /** Throws SettingError. */
  static parse(text: string, path: string): AcceptedFigures {
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), File), text);
    if (parsed.success) return new AcceptedFigures(parsed.output.queries);
    const [issue] = parsed.issues;
    throw new SettingError(`${[path, v.getDotPath(issue)].filter(Boolean).join(": ")}: ${issue.message}`);
  }

  /** By its text or, if it has been edited, by its name. One text may run under several settings, and the costliest counts. */
  find({ name, query }: BaselineEntry): BaselineEntry | undefined {
    const same = this.byText.get(query) ?? this.entries.filter((each) => name !== undefined && each.name === name);
    return same.toSorted((a, b) => (b.reads ?? 0) - (a.reads ?? 0))[0];
  }

  toString(): string {
    const texts = new Set(this.entries.map((entry) => JSON.stringify(entry)));
    const queries = [...texts].sort().map((text): unknown => JSON.parse(text));
    return `${JSON.stringify({ version: VERSION, queries }, undefined, 2)}\n`;
  }
}

export function entryOf({ name, text }: Query, outcome: Outcome): BaselineEntry {
  const query = normalized(text);
  if (outcome.kind !== "predicted") return { name, query, reason: "not predicted", plan: [] };
  const { summary, writes, plan } = outcome.prediction;
  const roughly = (figure: number): number => Number(figure.toPrecision(2));
  return {
    name,
    query,
    reason: summary.partial === undefined ? undefined : "predicted only in part",
    reads: Math.round(summary.reads),
    timeMs: roughly(summary.timeMs),
    walBytes: writes && roughly(writes.walBytes),
    plan: plan.map(({ depth, label }) => "  ".repeat(depth) + label),
  };
}

/** A sentence for each figure that is clearly worse. */
export function regressions(before: BaselineEntry, after: BaselineEntry): string[] {
  return (Object.keys(WORSE) as (keyof typeof WORSE)[]).flatMap((key) => {
    const [{ factor, amount, format, unit }, was, is] = [WORSE[key], before[key], after[key]];
    return was !== undefined && is !== undefined && is > factor * was + amount
      ? `${unit(is)}, up from ${format(was)}`
      : [];
  });
}
