/** The value of scanlens.growth: "10x", "orders=10x", or "2x, events=50x". */
import type { Values } from "./values";

/** Factors by the name of a table. That of "" is for all others. */
export type Growth = ReadonlyMap<string, number>;

export const NO_GROWTH: Growth = new Map();

const MAX_FACTOR = 1e6;

export const GROWTH: Values<Growth> = {
  type: "string",
  range: "a factor such as 10x, or a list such as 2x, orders=10x",
  choices: ["1x", "2x", "10x", "100x"],
  parse(text) {
    const items = text.split(",").map((item): [string, number] => {
      const [, table = "", factor] = /^\s*(?:([^\s=]+)\s*=\s*)?(\d+(?:\.\d+)?)\s*[x×]?\s*$/i.exec(item) ?? [];
      return [table, Number(factor)];
    });
    if (!items.every(([, factor]) => factor > 0 && factor <= MAX_FACTOR)) return undefined;
    return items.every(([, factor]) => factor === 1) ? NO_GROWTH : new Map(items);
  },
  show: (growth) => [...growth].map(([table, factor]) => `${table && `${table}=`}${factor}x`).join(", ") || "1x",
};

export function growthOf(growth: Growth, { schema, name }: { schema?: string; name: string }): number {
  return growth.get(`${schema}.${name}`) ?? growth.get(name) ?? growth.get("") ?? 1;
}
