/** Pairs the nodes of two plans, which need not have the same shape. */
import { seedOf } from "../../common/random";
import { labelOf, type PlanNode } from "./plan";

export interface Pair {
  measured?: PlanNode;
  predicted?: PlanNode;
}

/** A node, and a key for the set of tables that are scanned at or under it. */
interface NodeWithTables {
  node: PlanNode;
  scans: number;
}

/** Two nodes are paired if one of these gives both the same key. The strictest is tried first. */
const MATCH_KEYS: ((placed: NodeWithTables) => string | undefined)[] = [
  ({ node, scans }) => `${labelOf(node)} ${scans}`,
  ({ node }) => node.relation && `${node.relation} ${node.alias}`,
  ({ node }) => node.relation ?? node.index,
  ({ node, scans }) => (node.relation ? undefined : `${familyOf(node)} ${scans}`),
];

/** The measured plan's nodes in their order, and then those that were only predicted. */
export function pairNodes(measured: readonly PlanNode[], predicted: readonly PlanNode[]): Pair[] {
  if (isSamePlan(measured, predicted))
    return measured.map((node, at) => ({ measured: node, predicted: predicted[at] }));
  const partners = new Map<PlanNode, PlanNode>();
  const [ours, theirs] = [new Set(nodesWithTables(predicted)), nodesWithTables(measured)];
  for (const matchKey of MATCH_KEYS) {
    const waiting = new Map<string | undefined, NodeWithTables[]>();
    for (const each of [...ours].reverse())
      if (!waiting.get(matchKey(each))?.push(each)) waiting.set(matchKey(each), [each]);
    waiting.delete(undefined);
    for (const each of theirs) {
      const partner = partners.has(each.node) ? undefined : waiting.get(matchKey(each))?.pop();
      if (partner && ours.delete(partner)) partners.set(each.node, partner.node);
    }
  }
  return [
    ...measured.map((node) => ({ measured: node, predicted: partners.get(node) })),
    ...[...ours].map(({ node }) => ({ predicted: node })),
  ];
}

/** Aliases are left out: the same plan may come from a query that is spelled otherwise. */
export function isSamePlan(a: readonly PlanNode[], b: readonly PlanNode[]): boolean {
  const keys = ["depth", "name", "relation", "index"] as const;
  return a.length === b.length && a.every((node, at) => keys.every((key) => node[key] === b[at]![key]));
}

function nodesWithTables(nodes: readonly PlanNode[]): NodeWithTables[] {
  const ancestors: NodeWithTables[] = [];
  return nodes.map((node) => {
    const own = { node, scans: 0 };
    ancestors.splice(node.depth, Infinity, own);
    if (node.relation !== undefined) for (const each of ancestors) each.scans += seedOf(node.relation);
    return own;
  });
}

function familyOf({ name }: PlanNode): string {
  return /Join|Nested Loop/.test(name) ? "Join" : (/Aggregate|Sort|Gather|Append/.exec(name)?.[0] ?? name);
}
