/** All that the front ends may import: the Workspace, the types of its results, and ways to present them. */
export { Cancelled } from "../common/work";
export type { Advice, Figures, Remedy } from "./advice/advise";
export { NOW_SOURCE, snapshotAge } from "./clock";
export * from "./compare";
export type { MeasuredComparison, NodeComparison, NodeFigures } from "./measured/comparison";
export { fitToPlan } from "./measured/fit-device";
export { readPlans } from "./measured/pasted";
export { MeasureError, type MeasuredPlan } from "./measured/plan";
export type { Measurable, ServerRun } from "./measured/request";
export { isLoggedFor } from "./measured/same-query";
export type { Options, Outcome } from "./predict";
export type { Environment, Message, Query, Script, Source } from "./script/script";
export { inOrder } from "./script/script";
export { hasLens } from "./script/changes";
export { Workspace, type LensOutcome } from "./workspace";
