/**
 * Finds which columns of a sampled table go together, such as `state` and `closed_at`. A column's features are the
 * earlier columns that tell most about it, by mutual information, as in Chow and Liu's trees. A snapshot describes the
 * column in terms of its features, so that a condition on both matches the right number of rows.
 */
import { spread } from "../layout/permutation";
import type { FeatureColumn, SampledColumn, SampledRows } from "./sampled-rows";

/** Each one has to be placed before the column can be, so they are few. */
const MAX_FEATURES = 4;
/** Information is counted over so many ranges of each column, in so many rows: some nine for each pair of ranges. */
const BINS = 48;
const TRIED_ROWS = 20_000;
/** In nats for each row, beyond what chance shows. Less changes no count by much. */
const LEAST_INFORMATION = 0.01;
/** A candidate is passed over if a chosen feature explains this share of its entropy. */
const REDUNDANT_SHARE = 0.95;
/** An index's other column is tested before all else if it has no more buckets than this, as a state or a kind has. */
const FEW_BUCKETS = 32;
/** A contingency table is kept for at most so many columns, each of which shares an index or tells this much. */
const MAX_COUNTED = 2;
const STRONG_INFORMATION = 0.1;

/** `preferred` share an index with the column, so a scan will ask for both at once. */
export function chooseFeatures<Column extends SampledColumn>(
  column: SampledColumn,
  candidates: readonly Column[],
  preferred: ReadonlySet<Column>,
  { places }: SampledRows,
): (Column & FeatureColumn)[] {
  const rows = spread(places.length, TRIED_ROWS);
  const tableRows = column.buckets.starts.at(-1)!;
  const binned = (ranks: Uint32Array): Uint8Array =>
    new Uint8Array(rows.length).map((_, at) => (ranks[rows[at]!]! * BINS) / tableRows);
  const own = binned(column.ranks);
  const ranked = candidates
    .map((candidate) => {
      const bins = binned(candidate.ranks);
      return { candidate, bins, information: information(own, bins) };
    })
    .filter((each) => each.information > LEAST_INFORMATION)
    .sort(
      (a, b) =>
        Number(preferred.has(b.candidate)) - Number(preferred.has(a.candidate)) || b.information - a.information,
    );
  const chosen: typeof ranked = [];
  const known = [binned(places)];
  for (const each of ranked) {
    if (chosen.length === MAX_FEATURES) break;
    const { bins } = each;
    // Only a column of many values can be told by another that merely rises with it.
    const entropy = information(bins, bins);
    const isRedundant =
      entropy > Math.log(BINS / 2) && known.some((other) => information(bins, other) > REDUNDANT_SHARE * entropy);
    if (isRedundant && !preferred.has(each.candidate)) continue;
    chosen.push(each);
    known.push(bins);
  }
  let counted = isCategorical(column) ? 0 : MAX_COUNTED;
  return chosen
    .map(({ candidate, information }) => ({
      ...candidate,
      comesFirst: preferred.has(candidate) && candidate.buckets.distinct.length <= FEW_BUCKETS,
      isCounted:
        (preferred.has(candidate) || information > STRONG_INFORMATION) &&
        isCategorical(candidate) &&
        counted++ < MAX_COUNTED,
    }))
    .sort((a, b) => Number(b.isCounted) - Number(a.isCounted));
}

/** Most of its rows are in buckets of one value. */
function isCategorical({ buckets: { starts, distinct } }: SampledColumn): boolean {
  const rows = distinct.reduce((sum, values, at) => sum + (values === 1 ? starts[at + 1]! - starts[at]! : 0), 0);
  return rows > starts.at(-1)! / 2;
}

/** Mutual information, less Miller and Madow's estimate of its bias. */
function information(xs: Uint8Array, ys: Uint8Array): number {
  const [both, ofX, ofY] = [new Uint32Array(BINS * BINS), new Uint32Array(BINS), new Uint32Array(BINS)];
  for (let at = 0; at < xs.length; at++) {
    both[xs[at]! * BINS + ys[at]!]! += 1;
    ofX[xs[at]!]! += 1;
    ofY[ys[at]!]! += 1;
  }
  const entropy = (counts: Uint32Array): number =>
    counts.reduce((sum, count) => (count === 0 ? sum : sum + count * Math.log(xs.length / count) + 0.5), -0.5);
  return (entropy(ofX) + entropy(ofY) - entropy(both)) / xs.length;
}
