/** pgvector's HNSW: hnsw.c and hnswscan.c in version 0.8. The graph is not built, so the elements that a search visits are counted by formula. */
import type { Index } from "../../schema/catalog";
import { counter, openUnordered, seedOfSearch, type BeginWalk } from "../unordered";
import { uniform } from "../../common/random";
import { distancesUs, optionOf, VECTOR_METHOD, vectorBytes, withStartup } from "../vector";
import type { IndexAm } from "../am";
import { align, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { indexSize, PAGE_ROOM_BYTES, withSize } from "../size";
import { genericCost, indexTuples } from "../generic-cost";
import { insertOnPages } from "../insert";

const HNSW_DEFAULT_M = 16;
const HNSW_DEFAULT_EF_CONSTRUCTION = 64;
/** offsetof(HnswElementTupleData, data), and the header and one TID of a neighbour tuple. */
const ELEMENT_HEADER_BYTES = 72;
const NEIGHBOURS_HEADER_BYTES = 4;
const TID_BYTES = 6;
/** hnswcostestimate's scalingFactor. */
const SCALING_FACTOR = 0.55;
/** How far the visits of real searches were from the formula, on clustered and on even data: see docs/accuracy.md. */
const VISITS_ERROR = { low: 0.33, high: 2.6 };
/** Each element draws its level at random, so builds of one index differ in size: by 1% among twelve of 15,000 vectors. */
const SIZE_ERROR = 1.02;

export interface HnswIndex extends Index {
  m: number;
  efConstruction: number;
  vectorBytes: number;
}

/** The elements whose distance a search for `ef` candidates computes: m on each upper layer, and some of 2m for each candidate. */
function visitedElements({ m }: HnswIndex, rows: number, ef: number): number {
  const entryLevel = Math.floor(Math.log(rows) / Math.log(m));
  const unvisitedShare = (SCALING_FACTOR * Math.log(rows)) / (Math.log(m) * (1 + Math.log(ef)));
  return rows > 1 ? Math.min(rows, entryLevel * m + 2 * m * ef * unvisitedShare) : rows;
}

/** Each round gives ef_search more rows. Every element, and every candidate's list of neighbours, is one buffer access. */
function walkOf(index: HnswIndex): BeginWalk {
  return (scan, pages) => {
    const { context } = scan;
    const { rows, pages: size } = index.statistics;
    const [seed, ef] = [seedOfSearch(scan), context.settings["hnsw.ef_search"]];
    const blockOf = (element: number): number => 1 + Math.floor(uniform(seed, element) * (size - 1));
    const elements = counter(
      (element) => {
        pages.read(blockOf(element));
        context.backend.spend(distancesUs(context, 1, index.vectorBytes));
      },
      2 * index.m * ef,
    );
    const neighbours = counter((element) => pages.read(blockOf(element)), ef);
    pages.read(0);
    return {
      batchRows: ef,
      readFor(entries) {
        const candidates = Math.max(ef, entries);
        // Past its limit, an iterative scan only hands out what it has already seen.
        elements(
          Math.min(
            visitedElements(index, rows, candidates),
            Math.max(visitedElements(index, rows, ef), context.settings["hnsw.max_scan_tuples"]),
          ),
        );
        neighbours(Math.min(rows, candidates));
      },
    };
  };
}

export const hnswHandler: IndexAm<HnswIndex> = {
  ...VECTOR_METHOD,
  build(info, table) {
    const [m, bytes] = [Math.max(2, optionOf(info, "m", HNSW_DEFAULT_M)), vectorBytes(info, table)];
    // An element and its neighbours share a page if they fit on one.
    const elementBytes =
      align(ELEMENT_HEADER_BYTES + bytes) + align(NEIGHBOURS_HEADER_BYTES + 2 * m * TID_BYTES) + 2 * LINE_POINTER_BYTES;
    const perPage = Math.max(1, Math.floor(PAGE_ROOM_BYTES / elementBytes));
    return withSize(
      info,
      { m, vectorBytes: bytes, efConstruction: optionOf(info, "ef_construction", HNSW_DEFAULT_EF_CONSTRUCTION) },
      () => indexSize(info, table, (rows) => 1 + rows / perPage),
    );
  },
  // An insert searches for its neighbours, and then adds itself to the list of each.
  beginInsert: (index, desc) => ({
    insert({ seed }) {
      const read = Math.ceil(visitedElements(index, index.statistics.rows, index.efConstruction)) + 1;
      desc.context.backend.spend(distancesUs(desc.context, read, index.vectorBytes));
      insertOnPages(index, desc, seed, { read, changed: Math.min(read, 1 + index.m), usedShare: 1 });
    },
  }),
  buildWork(index, host) {
    const { rows } = index.statistics;
    return {
      cpuUs: distancesUs({ host }, rows * visitedElements(index, rows, index.efConstruction), index.vectorBytes),
      isBuffered: true,
    };
  },
  costEstimate(planner, index, scanKeys, orderBy) {
    const tuples = indexTuples(planner, index);
    const share = tuples > 0 ? visitedElements(index, tuples, planner.settings["hnsw.ef_search"]) / tuples : 1;
    return withStartup(
      planner,
      genericCost(planner, index, scanKeys, { distances: orderBy.length }),
      share,
      1,
      orderBy,
    );
  },
  open: (index, table, direction) => openUnordered(index, table, direction, walkOf(index)),
  mostRows: (_, settings) =>
    settings[settings["hnsw.iterative_scan"] === "off" ? "hnsw.ef_search" : "hnsw.max_scan_tuples"],
  uncertainBlocks: ({ name }, blocks) => ({
    fact: `how many elements a search of ${name} visits`,
    low: blocks * VISITS_ERROR.low,
    high: blocks * VISITS_ERROR.high,
    sizeError: SIZE_ERROR,
  }),
};
