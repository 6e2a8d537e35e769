/**
 * The pages that a B-tree scan reads, as in PostgreSQL's nbtsearch.c: a descent, steps to the neighbouring leaf,
 * and a new descent when the next range lies further off. Omitted: the pin that an index-only scan keeps on its leaf.
 */
import { startsOf } from "../../../data/layout/permutation";
import { firstWhere } from "../../../common/search";
import { resolveServer, type Server } from "../../../settings/settings";
import type { IndexScanDesc, ScanPosition } from "../../scan";
import type { RelationFile } from "../../../engine/relation-file";
import { KeyRanges } from "./key-ranges";
import type { OrientedBtree, Range } from "./oriented";

export class LeafCursor implements ScanPosition {
  readonly keyRanges: KeyRanges;
  private readonly server: Server;
  private readonly file: RelationFile;
  private readonly spanStarts: number[];
  private ranges: Iterator<Range, void>;
  /** What is left of the current range. */
  private range: Range | undefined;
  private leaf: number | undefined;
  private isFirstLeaf = false;
  /** continuescan: the current range may go on into the next leaf. */
  private continues = false;
  private prefetchedLeaf = 0;

  constructor(
    private readonly scan: IndexScanDesc,
    protected readonly tree: OrientedBtree,
    /** An index-only scan keeps its leaf pinned, and so need not read it again to step left. */
    private readonly keepsPin: boolean,
  ) {
    this.server = resolveServer(scan.context.settings);
    this.keyRanges = new KeyRanges(tree, scan.scanKeys, this.server.skipScan);
    this.file = scan.context.file(tree.btree, "index", tree.btree.blocks);
    this.spanStarts = startsOf(this.keyRanges.spans.map(({ from, to }) => to - from));
    this.ranges = this.keyRanges.from(0);
    this.range = this.nextRange();
  }

  /** Progress counts the entries of the spans, laid end to end. */
  get length(): number {
    return this.spanStarts.at(-1)!;
  }

  get progress(): number {
    return this.range ? this.progressAt(this.range.from) : this.length;
  }

  protected progressAt(position: number): number {
    const { spans } = this.keyRanges;
    const at = firstWhere(0, spans.length, (span) => spans[span]!.to >= position);
    return this.spanStarts[at]! + Math.max(0, position - (spans[at]?.from ?? position));
  }

  protected positionAt(progress: number): number {
    const { spans } = this.keyRanges;
    const at = firstWhere(1, spans.length, (span) => this.spanStarts[span]! > progress) - 1;
    return spans[at]!.from + progress - this.spanStarts[at]!;
  }

  jump(progress: number): void {
    this.ranges = this.keyRanges.from(this.positionAt(progress));
    this.range = this.nextRange();
    this.leaf = this.tree.leafAt(this.range?.from ?? 0) - 1;
    this.continues = true;
  }

  /** Reads the next leaf, and returns the parts of the ranges that lie on it. */
  nextLeaf(): Range[] | undefined {
    if (!this.range) return undefined;
    const leaf = this.moveTowards(this.tree.leafAt(this.range.from));
    const end = this.tree.leafEnd(leaf);
    const isLast = leaf === this.tree.btree.leaves - 1;
    const parts: Range[] = [];
    // A leaf of dead entries may end where the range begins.
    this.continues = !isLast && this.range.from >= end;
    const goesOn = (): boolean => parts.length === 0 || this.server.advancesArrayKeys;
    for (; this.range && (this.range.from < end || isLast) && goesOn(); this.range = this.nextRange()) {
      const { from, to }: Range = this.range;
      parts.push({ from, to: Math.min(to, end) });
      // Going forward the high key tells whether the next leaf can match. Going backward only that leaf does.
      this.continues = !isLast && (this.tree.backward ? to >= end : to > end);
      if (!this.continues) continue;
      this.range = { from: end, to };
      break;
    }
    return parts;
  }

  /** Asks for the leaves up to this many beyond the present one, whether or not the scan will get that far. */
  prefetch(distance: number): void {
    const { leaf = 0, tree } = this;
    const last = Math.min(leaf + distance, tree.btree.leaves - 1);
    for (let next = Math.max(leaf, this.prefetchedLeaf) + 1; next <= last; next++)
      this.scan.context.backend.prefetchBuffer(this.file, tree.blockOf(next));
    this.prefetchedLeaf = last;
  }

  private nextRange(): Range | undefined {
    return this.ranges.next().value ?? undefined;
  }

  /** A scan that is past its first leaf tries the neighbour before it gives up and descends. */
  private moveTowards(target: number): number {
    const { leaf, server, tree } = this;
    const steps = leaf !== undefined && (this.continues || (server.triesNeighbourLeaf && !this.isFirstLeaf));
    if (steps && tree.backward && server.rereadsLeafBackward && !this.keepsPin && leaf >= 0)
      this.visit(tree.blockOf(leaf));
    if (steps) this.visit(tree.blockOf(leaf + 1));
    this.isFirstLeaf = !steps || target > leaf + 1;
    if (this.isFirstLeaf) {
      this.scan.instrument.searches += 1;
      for (const block of tree.pathTo(target)) this.visit(block);
    }
    return (this.leaf = steps ? Math.max(target, leaf + 1) : target);
  }

  private visit(block: number): void {
    const { backend, host } = this.scan.context;
    backend.release(backend.readBuffer(this.file, block));
    backend.spend(host.indexPageUs);
  }
}
