/** Finds the rows that may match, like gingetbitmap() in ginget.c. It reads the whole pending list first. */
import type { GinIndex } from "./build";
import type { BitmapResult, BitmapScanDesc } from "../scan";
import { queryOfKey, readsWholeIndex } from "./cost";
import { piecewise, startsOf } from "../../data/layout/permutation";
import { indexPages, seedOfSearch } from "../unordered";
import { PAGE_ROOM_BYTES } from "../size";
import { needsFullScan, type ElementQuery } from "../../expression/search/element-query";
import { entriesOf } from "../../expression/search/element-query";
import { seedOf, uniform } from "../../common/random";
import { countOf, satisfying } from "../../data/search/elements";
import { RowSet } from "../../data/layout/row-set";
import { searchIn } from "../../expression/search/elements";

export function getBitmap(index: GinIndex, scan: BitmapScanDesc): BitmapResult {
  const { context, scanKeys, instrument } = scan;
  const { backend, host } = context;
  const queries = scanKeys.map((scanKey) => queryOfKey(index, scanKey));
  const members = candidates(index, scan, queries);
  const visits = pageVisits(index, scan, queries);
  const starts = startsOf(visits.map(({ pages }) => pages));
  const pages = indexPages(index, context);
  const position = {
    length: starts.pop()!,
    progress: 0,
    jump: (to: number) => void (position.progress = Math.floor(to)),
  };
  const visit = piecewise(starts, (piece, at) => {
    const { first, itemsPerPage } = visits[piece]!;
    pages.read(first + at);
    backend.spend(itemsPerPage * host.indexEntryUs);
  });
  instrument.searches += 1;
  scan.run(position, () => {
    if (position.progress < position.length) visit(position.progress++);
    return position.progress < position.length;
  });
  backend.spend(members.size * host.bitmapInsertUs);
  return {
    members,
    tuples: members.size,
    needsRecheck: scanKeys.some(({ key }) => /trigram|jsonb|path/.test(index.kinds[key]!)),
  };
}

/** Consecutive blocks that a search reads. */
interface Visit {
  first: number;
  pages: number;
  itemsPerPage: number;
}

/** An entry of the pending list takes at least this much. */
const PENDING_ENTRIES_PER_PAGE = PAGE_ROOM_BYTES / 20;

function pageVisits(index: GinIndex, scan: BitmapScanDesc, queries: readonly (ElementQuery | undefined)[]): Visit[] {
  const { entryPages, dataPages, pendingPages, levels } = index.layout();
  const start = [
    { first: 0, pages: 1, itemsPerPage: 0 },
    { first: 1 + entryPages + dataPages, pages: pendingPages, itemsPerPage: PENDING_ENTRIES_PER_PAGE },
  ];
  if (readsWholeIndex(queries))
    return [...start, { first: 1, pages: entryPages + dataPages, itemsPerPage: PAGE_ROOM_BYTES / 3 }];
  const levelStarts = startsOf(levels);
  const entries = queries.flatMap((query, at) => {
    const elements = index.elements(scan.scanKeys[at]!.key);
    if (!query) return [{ seed: seedOfSearch(scan), rows: scan.entries().size }];
    return entriesOf(query).map((entry) => ({
      seed: seedOf(entry.key),
      rows: countOf(elements, satisfying(elements, entry, scan.table.data.heap.rows)),
    }));
  });
  // Where every entry is needed, a common one's tree is entered only at the rows of the rarest.
  const needsAll = queries.every((query) => query?.kind !== "or");
  const mostPages = needsAll ? 1 + Math.min(...entries.map(({ rows }) => rows)) : Infinity;
  const ofEntries = entries.flatMap(({ seed, rows }): Visit[] => {
    const along = uniform(1, seed);
    const descent = levels.map((count, level) => ({
      first: 1 + Math.min(entryPages - 1, levelStarts[level]! + Math.floor(along * count)),
      pages: 1,
      itemsPerPage: 0,
    }));
    const posting = index.postingPages(rows);
    const first = 1 + entryPages + Math.floor(along * Math.max(0, dataPages - posting));
    return [
      ...descent,
      { first, pages: Math.min(posting, Math.ceil(mostPages)), itemsPerPage: rows / Math.max(1, posting) },
    ];
  });
  return [...start, ...ofEntries].filter(({ pages }) => pages > 0);
}

/** The rows that have the elements, which the heap scan then rechecks. All the matches are among them. */
function candidates(index: GinIndex, scan: BitmapScanDesc, queries: readonly (ElementQuery | undefined)[]): RowSet {
  const [matches, { rows }] = [scan.entries(), scan.table.data.heap];
  const sets = scan.scanKeys.map(({ key, clause }, at) => {
    const query = queries[at];
    if (!query || searchIn(clause)!.operator === "%") return undefined;
    const elements = index.elements(key);
    const isTold = elements.isExact
      ? scan.table.data.column(index.keys[key]!.expression)!.fidelity === "derived"
      : true;
    const isLossy = /trigram|jsonb/.test(index.kinds[key]!) || searchIn(clause)!.operator === "<@";
    return needsFullScan(query) || (isTold && isLossy) ? satisfying(elements, query, rows).rows : undefined;
  });
  if (index.predicate.length > 0 || !sets.every((set) => set !== undefined)) return matches;
  const having = sets.reduce((all, set) => all.intersect(set), RowSet.all(rows));
  if (having.isAll || index.elements(0).isExact) return having;
  // Described elements lie independently of the matches, so only their excess is added.
  const excess = 1 - matches.size / Math.max(1, having.size);
  return excess > 0 ? RowSet.union([matches, having.where((row) => uniform(2, row) < excess)]) : matches;
}
