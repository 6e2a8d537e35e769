/**
 * Checks that each node of a pasted text plan has as many inputs as its kind needs. If not, lines are missing from the
 * middle of the plan, or its indentation was lost.
 */
import { cutShort, labelOf, type PlanNode } from "./plan";

/** The least and the most inputs. Append and Result may have none, and an extension's nodes any number. */
const INPUTS: [name: RegExp, least: number, most: number][] = [
  [/^Custom|Foreign/, 0, Infinity],
  [/Join$|^Nested Loop|^Recursive Union/, 2, 2],
  [/^Bitmap(And|Or)$/, 2, Infinity],
  [/(Limit|Sort|Aggregate|Group|Hash|Unique|Materialize|Memoize|WindowAgg|LockRows|ProjectSet)$/, 1, 1],
  [/^Gather|(Bitmap Heap|Subquery) Scan$/, 1, 1],
  [/^(Insert|Update|Delete|Merge)$/, 1, Infinity],
  [/ Scan( Backward)?$/, 0, 0],
];

export function checkShape(nodes: readonly PlanNode[]): void {
  const inputs = new Map<PlanNode | undefined, number>();
  const ancestors: PlanNode[] = [];
  for (const node of nodes) {
    ancestors.splice(node.depth, Infinity, node);
    const parent = ancestors[node.depth - 1];
    if (!node.subPlan) inputs.set(parent, (inputs.get(parent) ?? 0) + 1);
  }
  for (const node of nodes) {
    const [, least = 0, most = Infinity] = INPUTS.find(([name]) => name.test(node.name)) ?? [];
    const count = inputs.get(node) ?? 0;
    if (count < least) throw cutShort(`"${labelOf(node)}" lacks an input, or the lines have lost their indentation`);
    if (count > most) throw cutShort(`"${labelOf(node)}" has an input too many, so a line above that is missing`);
  }
}
