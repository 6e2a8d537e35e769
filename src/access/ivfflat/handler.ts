/** pgvector's IVFFlat: ivfflat.c and ivfscan.c in version 0.8. All the lists are taken to be of one length. */
import type { Index } from "../../schema/catalog";
import { indexSize, PAGE_ROOM_BYTES, withSize } from "../size";
import { align, INDEX_TUPLE_HEADER_BYTES, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { counter, openUnordered, seedOfSearch, type BeginWalk } from "../unordered";
import { scattered } from "../../data/layout/permutation";
import { distancesUs, optionOf, VECTOR_METHOD, vectorBytes, withStartup } from "../vector";
import type { IndexAm } from "../am";
import { genericCost } from "../generic-cost";
import { insertOnPages } from "../insert";
import { uniform } from "../../common/random";

const IVFFLAT_DEFAULT_LISTS = 100;
/** ivfflatcostestimate takes this share of a list's pages to be read in sequence. */
const SEQUENTIAL_SHARE = 0.5;
/** k-means makes lists of uneven length, and a query is likelier to fall in a long one. */
const LENGTH_ERROR = { low: 0.5, high: 2 };

export interface IvfflatIndex extends Index {
  lists: number;
  vectorBytes: number;
}

/** A list's centre takes as much room as an entry. */
function entriesPerPage({ vectorBytes: bytes }: Pick<IvfflatIndex, "vectorBytes">): number {
  return Math.max(1, Math.floor(PAGE_ROOM_BYTES / (align(INDEX_TUPLE_HEADER_BYTES + bytes) + LINE_POINTER_BYTES)));
}

/** It reads every centre, and then all of the nearest lists, whose rows it sorts before it returns the first. */
function walkOf(index: IvfflatIndex): BeginWalk {
  const { lists, statistics } = index;
  const centrePages = Math.ceil(lists / entriesPerPage(index));
  const [listPages, listRows] = [(statistics.pages - 1 - centrePages) / lists, statistics.rows / lists];
  return (scan, pages) => {
    const { context } = scan;
    const probes = Math.min(lists, context.settings["ivfflat.probes"]);
    const order = scattered(lists, seedOfSearch(scan));
    for (let block = 0; block <= centrePages; block++) pages.read(block);
    context.backend.spend(distancesUs(context, lists, index.vectorBytes));
    const read = counter((probe) => {
      const [first, end] = [0, 1].map((next) => 1 + centrePages + Math.round((order.rowAt(probe) + next) * listPages));
      for (let block = first!; block < end!; block++) pages.read(block);
      const sortUs = listRows * Math.log2(1 + probes * listRows) * context.host.sortComparisonUs;
      context.backend.spend(distancesUs(context, listRows, index.vectorBytes) + sortUs);
    }, probes);
    const batchRows = Math.max(1, Math.round(probes * listRows));
    return {
      batchRows,
      readFor: (entries) => read(Math.min(lists, probes * Math.max(1, Math.ceil(entries / batchRows)))),
    };
  };
}

export const ivfflatHandler: IndexAm<IvfflatIndex> = {
  ...VECTOR_METHOD,
  build(info, table) {
    const own = { lists: optionOf(info, "lists", IVFFLAT_DEFAULT_LISTS), vectorBytes: vectorBytes(info, table) };
    // Each list's last page is half empty.
    const pagesFor = (rows: number): number => 1 + (own.lists + rows) / entriesPerPage(own) + own.lists / 2;
    return withSize(info, own, () => indexSize(info, table, pagesFor));
  },
  // An insert reads every centre, and goes to the end of the nearest one's list.
  beginInsert: (index, desc) => ({
    insert({ seed }) {
      for (let block = 0; block <= index.lists / entriesPerPage(index); block++) desc.pages.read(block);
      desc.context.backend.spend(distancesUs(desc.context, index.lists, index.vectorBytes));
      insertOnPages(index, desc, Math.floor(uniform(seed, 0) * index.lists), { read: 1, usedShare: 0.5 });
    },
  }),
  buildWork: ({ statistics: { rows }, lists, vectorBytes: bytes }, host) => ({
    cpuUs: distancesUs({ host }, rows * lists, bytes),
    sortedBytes: rows * bytes,
    isBuffered: true,
  }),
  costEstimate(planner, index, scanKeys, orderBy) {
    const { random_page_cost, seq_page_cost, "ivfflat.probes": probes } = planner.settings;
    const cost = genericCost(planner, index, scanKeys, { distances: orderBy.length });
    const totalCost = cost.totalCost - SEQUENTIAL_SHARE * cost.pages * (random_page_cost - seq_page_cost);
    return withStartup(
      planner,
      { ...cost, totalCost },
      Math.min(1, probes / index.lists),
      1 - SEQUENTIAL_SHARE,
      orderBy,
    );
  },
  open: (index, table, direction) => openUnordered(index, table, direction, walkOf(index)),
  mostRows({ lists, statistics }, settings) {
    const further = settings["ivfflat.iterative_scan"] === "off" ? 0 : settings["ivfflat.max_probes"];
    return Math.round(statistics.rows * Math.min(1, Math.max(settings["ivfflat.probes"], further) / lists));
  },
  uncertainBlocks: ({ name }, blocks) => ({
    fact: `how long the lists of ${name} are that a search probes`,
    low: blocks * LENGTH_ERROR.low,
    high: blocks * LENGTH_ERROR.high,
  }),
};
