/** Rows that come from no table: those of VALUES, of a function in FROM, or the one row of a SELECT without FROM. */
import { spread } from "../../data/layout/permutation";
import { Rows } from "./rows";
import { withSlot, type Tuple } from "./tuple";

export class ListRows extends Rows {
  constructor(
    private readonly slot: number,
    private readonly count: number,
  ) {
    super();
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    for (let row = Math.floor(share * this.count); row < this.count; row++) yield withSlot(outer, this.slot, row, 1);
  }

  lookup(): undefined {
    return undefined;
  }

  compare(a: Tuple, b: Tuple): number {
    return Number(a.slots[this.slot]) - Number(b.slots[this.slot]);
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const rows = spread(this.count, limit);
    return rows.map((row) => withSlot(outer, this.slot, row, this.count / rows.length));
  }
}
