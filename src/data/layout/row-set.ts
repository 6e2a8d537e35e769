/** A set of a table's rows that can be tested, counted and sampled without being listed. */
import type { RankRange } from "./column";
import { Occupancy } from "./occupancy";
import { IDENTITY, ordinals, piecewise, spread, startsOf, type Permutation } from "./permutation";

/** Sets with no more candidates than this are counted exactly. */
const LISTED_CANDIDATES = 2 ** 18;
const SAMPLE_MEMBERS = 4096;
const REJECTED = -1;

export class RowSet {
  private drawn?: { members: number[]; size: number };

  /** Every member is found exactly once among the candidates. A set is `pure` if they are all members. */
  private constructor(
    readonly tableRows: number,
    readonly candidates: number,
    private readonly memberAt: (candidate: number) => number,
    readonly has: (row: number) => boolean,
    private readonly pure: boolean,
  ) {}

  static all(tableRows: number): RowSet {
    return new RowSet(tableRows, tableRows, IDENTITY.rowAt, () => true, true);
  }

  /** The rows of some ranks. The ranges must not overlap. */
  static ranked(
    tableRows: number,
    order: Pick<Permutation, "rowAt">,
    ranges: readonly RankRange[],
    has: RowSet["has"],
  ): RowSet {
    const starts = startsOf(ranges.map(({ from, to }) => to - from));
    const candidates = starts.pop()!;
    const first = ranges[0]?.from ?? 0;
    const memberAt =
      ranges.length === 1
        ? (at: number): number => order.rowAt(first + at)
        : piecewise(starts, (range, at) => order.rowAt(ranges[range]!.from + at));
    return new RowSet(tableRows, candidates, memberAt, has, true);
  }

  static union(sets: readonly RowSet[]): RowSet {
    const starts = startsOf(sets.map((set) => set.candidates));
    const candidates = starts.pop()!;
    const has = (row: number): boolean => sets.some((set) => set.has(row));
    const { tableRows } = sets[0]!;
    if (candidates >= tableRows) return RowSet.all(tableRows).where(has);
    const memberAt = piecewise(starts, (at, candidate) => {
      const row = sets[at]!.memberAt(candidate);
      return row !== REJECTED && sets.findIndex((set) => set.has(row)) === at ? row : REJECTED;
    });
    return new RowSet(tableRows, candidates, memberAt, has, false);
  }

  /** The rows of each of `count` classes. One sample serves them all, where each would otherwise draw its own. */
  static classes(tableRows: number, count: number, classOf: (row: number) => number | undefined): RowSet[] {
    const tries = tableRows <= LISTED_CANDIDATES ? tableRows : Math.min(LISTED_CANDIDATES, 2 * count * SAMPLE_MEMBERS);
    const samples = ordinals(count).map((): number[] => []);
    for (const row of spread(tableRows, tries)) samples[classOf(row) ?? -1]?.push(row);
    return samples.map((members, at) => {
      const set = RowSet.all(tableRows).where((row) => classOf(row) === at);
      set.drawn = { members, size: tries === 0 ? 0 : Math.round((members.length * tableRows) / tries) };
      return set;
    });
  }

  get isPure(): boolean {
    return this.pure;
  }

  get isAll(): boolean {
    return this.pure && this.candidates === this.tableRows;
  }

  /** The same rows, counted by other means than the sample. */
  withSize(size: number): RowSet {
    const set = new RowSet(this.tableRows, this.candidates, this.memberAt, this.has, false);
    set.drawn = { members: this.sampled().members, size };
    return set;
  }

  where(test: RowSet["has"]): RowSet {
    const memberAt = (candidate: number): number => {
      const row = this.memberAt(candidate);
      return row !== REJECTED && test(row) ? row : REJECTED;
    };
    return new RowSet(this.tableRows, this.candidates, memberAt, (row) => this.has(row) && test(row), false);
  }

  intersect(other: RowSet): RowSet {
    const [smaller, larger] = this.candidates <= other.candidates ? [this, other] : [other, this];
    if (larger.isAll) return smaller;
    return smaller.isAll ? larger : smaller.where(larger.has);
  }

  /** Whether `list` is affordable. */
  get isSmall(): boolean {
    return this.candidates <= LISTED_CANDIDATES;
  }

  /** In no particular order. */
  list(): number[] {
    return this.drawn && this.isSmall && !this.pure ? this.drawn.members.slice() : this.draw(this.candidates);
  }

  /** Exact for a pure or small set; otherwise from the sample. */
  get size(): number {
    return this.pure ? this.candidates : this.sampled().size;
  }

  /** Members spread evenly over the candidates. */
  get sample(): readonly number[] {
    return this.sampled().members;
  }

  occupancy(order: Permutation): Occupancy {
    if (this.isAll) return Occupancy.even(this.tableRows, this.size);
    return Occupancy.of(this.sample.map(order.rankOf), this.tableRows, this.size);
  }

  /** Tries more candidates while members are rare. */
  private sampled(): { members: number[]; size: number } {
    for (let tries = SAMPLE_MEMBERS; !this.drawn; tries *= 8) {
      const members = this.draw(this.isSmall && !this.pure ? this.candidates : tries);
      const tried = this.isSmall && !this.pure ? this.candidates : Math.min(tries, this.candidates);
      if (members.length < SAMPLE_MEMBERS && tried < Math.min(this.candidates, LISTED_CANDIDATES)) continue;
      this.drawn = { members, size: tried === 0 ? 0 : Math.round((members.length * this.candidates) / tried) };
    }
    return this.drawn;
  }

  /** The members among so many evenly spread candidates. */
  draw(tries: number): number[] {
    const members = spread(this.candidates, tries);
    let count = 0;
    for (const candidate of members) {
      const row = this.memberAt(candidate);
      if (row !== REJECTED) members[count++] = row;
    }
    members.length = count;
    return members;
  }
}
