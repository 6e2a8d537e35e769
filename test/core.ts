// The parts behind the Workspace, for tests that use them one at a time.
export * from "../src/workspace";
export { loadParser } from "../src/sql/parse";
export { advise } from "../src/workspace/advice/advise";
export { ScenarioRunner } from "../src/workspace/compare/runner";
export { compareMeasured } from "../src/workspace/measured/comparison";
export { compareRun, measurable } from "../src/workspace/measured/request";
export { predict } from "../src/workspace/predict";
export { readScript } from "../src/workspace/script/script";
