/** All that the front ends call. */
export { loadParser } from "../sql/parse";
export { predict, type Options, type Outcome } from "./predict";
export { readScript, type Environment, type Message, type Query, type Script, type Source } from "./script/script";
export * from "./compare";
export { Cancelled } from "../executor/simulate";
export { Memory } from "./script/memory";
export * from "./advice";
