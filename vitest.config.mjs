import { defineConfig } from "vitest/config";

// These limits end a hang. They are far above what a test takes, so that a busy machine fails none.
const MINUTE_MS = 60_000;

const unit = {
  name: "unit",
  include: ["test/**/*.test.ts"],
  exclude: ["test/editor/**"],
  // By default a core is left idle, which on two cores doubles the time.
  maxWorkers: "100%",
  testTimeout: 2 * MINUTE_MS,
  hookTimeout: 5 * MINUTE_MS,
};

/** Runs after the other tests, so that the editor and the browser have the cores to themselves. */
const editor = {
  name: "editor",
  include: ["test/editor/*.test.ts"],
  sequence: { groupOrder: 1 },
  fileParallelism: false,
  // VS Code moves the focus and hides notifications on timers of its own, which a test can lose a race with.
  retry: 1,
  testTimeout: 4 * MINUTE_MS,
  hookTimeout: 5 * MINUTE_MS,
  expect: { poll: { timeout: MINUTE_MS, interval: 200 } },
};

const screenshots = { ...editor, name: "screenshots", include: ["test/editor/screenshots.ts"] };

export default defineConfig(({ mode }) => ({
  test: { projects: (mode === "screenshots" ? [screenshots] : [unit, editor]).map((test) => ({ test })) },
}));
