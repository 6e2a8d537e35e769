/** A map that never changes. A changed copy shares all but a few small nodes, so every version is cheap to keep. */
import { seedOf } from "./random";

type Entry<V> = readonly [key: string, value: V];
/** A hash trie: a node is a short list until it splits by the next bits of the hash. */
type Trie<V> = { entries: readonly Entry<V>[] } | { children: readonly Trie<V>[] };

const BITS = 3;
const FANOUT = 2 ** BITS;

export class PersistentMap<V> {
  constructor(
    private readonly root: Trie<V> = { entries: [] },
    readonly size = 0,
  ) {}

  get(key: string): V | undefined {
    let node = this.root;
    for (let hash = seedOf(key); "children" in node; hash >>>= BITS) node = node.children[hash % FANOUT]!;
    return node.entries.find(([each]) => each === key)?.[1];
  }

  /** No value removes the key. */
  with(key: string, value: V | undefined): PersistentMap<V> {
    const grown = Number(value !== undefined) - Number(this.get(key) !== undefined);
    return new PersistentMap(put(this.root, key, value, 0), this.size + grown);
  }

  /** In the order of their hashes. */
  entries(): Entry<V>[] {
    const below = (node: Trie<V>): readonly Entry<V>[] =>
      "children" in node ? node.children.flatMap(below) : node.entries;
    return [...below(this.root)];
  }
}

function put<V>(node: Trie<V>, key: string, value: V | undefined, shift: number): Trie<V> {
  const slotOf = (of: string): number => (seedOf(of) >>> shift) % FANOUT;
  if ("children" in node) {
    const slot = slotOf(key);
    return { children: node.children.with(slot, put(node.children[slot]!, key, value, shift + BITS)) };
  }
  const entries = node.entries.filter(([each]) => each !== key);
  if (value !== undefined) entries.push([key, value]);
  if (entries.length <= FANOUT || shift + BITS > 32) return { entries };
  const slots = entries.map(([each]) => slotOf(each));
  return {
    children: Array.from({ length: FANOUT }, (_, slot) => ({ entries: entries.filter((_, at) => slots[at] === slot) })),
  };
}
