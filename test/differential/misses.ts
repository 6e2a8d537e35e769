import { env } from "node:process";
import { joinsOf, scansOf } from "../script";

export const wayOf = (plan) => `${scansOf(plan)}; ${joinsOf(plan)}`;

/** The share of the cases whose figures agree. A long run prints the others. */
export function shareThat(name, among, figuresOf, agree) {
  const misses = among.filter((each) => !agree(...figuresOf(each)));
  if (env.DIFFERENTIAL_SCHEMAS) {
    const lines = misses.map((each) => `${each.seed}: ${each.sql}\n    ${figuresOf(each).join("\n    ")}`);
    console.log([`${name}: ${among.length - misses.length} of ${among.length}`, ...lines].join("\n"));
  }
  return 1 - misses.length / among.length;
}
