/** A sample of the heap blocks that a query visits, in order, for the report's heap map. Its memory is bounded. */

export interface HeapVisit {
  /** The ordinal of this access among the heap accesses, from 0. */
  order: number;
  block: number;
  hit: boolean;
}

export interface HeapVisits {
  accesses: number;
  /** Spread evenly over the accesses that were simulated. */
  overview: HeapVisit[];
  /** All of the first ones. */
  closeUp: HeapVisit[];
}

const OVERVIEW_VISITS = 2000;
const CLOSE_UP_VISITS = 200;

export class VisitLog {
  readonly visits: HeapVisits = { accesses: 0, overview: [], closeUp: [] };
  /** Since sampling last skipped part of the run. */
  accessesSinceGap = 0;
  /** The overview keeps one access in this many. It doubles whenever the overview is full. */
  private stride = 1;
  private untilSample = 0;

  note(block: number, hit: boolean): void {
    this.accessesSinceGap += 1;
    const { visits } = this;
    const order = visits.accesses++;
    if (visits.closeUp.length === order && order < CLOSE_UP_VISITS) visits.closeUp.push({ order, block, hit });
    if (this.untilSample-- > 0) return;
    if (visits.overview.length === OVERVIEW_VISITS) {
      visits.overview = visits.overview.filter((_, index) => index % 2 === 0);
      this.stride *= 2;
    }
    visits.overview.push({ order, block, hit });
    this.untilSample = this.stride - 1;
  }

  /** Notes accesses that were estimated, and not simulated. */
  skip(accesses: number): void {
    this.visits.accesses += Math.round(accesses);
    this.accessesSinceGap = 0;
  }
}
