/** The report's jobs: a prediction, its remedies, and what sets it beside a real run. */
import { SettingError } from "../../settings/settings";
import { Cancelled, inOrder, MeasureError, readPlans, type Measurable } from "../../workspace";
import type { DeviceProfile } from "../../settings/profile";
import { schemaProblems } from "./causes";
import type { Attempt, Jobs, Refusal, Simulation } from "./protocol";
import { firstUsable } from "./queries";
import type { Task } from "./task";

export function simulate(
  { attempts, against }: Jobs["simulate"]["input"],
  { environment, cancelled }: Task,
): Simulation {
  return firstUsable(attempts, environment, (query, attempt, reading) => {
    const outcome = environment.workspace.predict(query, { cancelled });
    if (outcome.kind === "cancelled") throw new Cancelled();
    if (outcome.kind === "unsupported") return outcome;
    const found = {
      prediction: outcome.prediction,
      problems: schemaProblems(reading),
      attempt,
      offset: query.span.start,
    };
    if (!against) return found;
    return measuring(() => {
      const real = "run" in against ? against.run : readPlans(against.pasted).at(-1)!;
      const { prediction, ...measured } = environment.workspace.compareWith(query, real, { cancelled });
      return { ...found, prediction, measured };
    });
  });
}

export function remedies(attempts: Attempt[], { environment, cancelled }: Task): Jobs["advise"]["output"] {
  return firstUsable(attempts, environment, (query) => {
    const advice = environment.workspace.advise(query, { cancelled });
    return "reason" in advice ? advice : { advice };
  });
}

export function measurable(attempts: Attempt[], { environment, cancelled }: Task): Measurable | Refusal {
  return firstUsable(attempts, environment, (query) => {
    const outcome = environment.workspace.predict(query, { previewPatch: false, cancelled });
    if (outcome.kind === "cancelled") throw new Cancelled();
    return outcome.kind === "unsupported" ? outcome : measuring(() => environment.workspace.measurable(query));
  });
}

export function fitDevice(
  { attempts, pasted }: Jobs["fitDevice"]["input"],
  { environment }: Task,
): DeviceProfile | Refusal {
  return firstUsable(attempts, environment, (query) =>
    measuring(() => environment.workspace.fitDevice(query, readPlans(pasted).at(-1)!)),
  );
}

export function workload(
  { sources, clients, withIndexes }: Jobs["workload"]["input"],
  { environment, cancelled }: Task,
): Jobs["workload"]["output"] {
  try {
    const { queries, changes } = environment.workspace.read(sources, environment);
    return environment.workspace.workload(inOrder(queries, changes), {
      clients,
      cancelled,
      maxIndexBytes: withIndexes ? undefined : 0,
    });
  } catch (error) {
    if (error instanceof SettingError) return { reason: error.message };
    throw error;
  }
}

/** Turns a MeasureError into a Refusal. */
function measuring<T>(work: () => T): T | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof MeasureError) return { reason: error.message };
    throw error;
  }
}
