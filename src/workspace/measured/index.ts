/** Checking a prediction against a real run. */
export { compareMeasured, type MeasuredComparison, type NodeComparison, type NodeFigures } from "./comparison";
export { isLoggedFor } from "./same-query";
export { readPlans } from "./pasted";
export { MeasureError, type MeasuredPlan } from "./plan";
export { compareRun, measurable, type Measurable, type ServerRun } from "./request";
