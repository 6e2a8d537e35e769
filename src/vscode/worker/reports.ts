/** The report's jobs: a prediction, its remedies, and what sets it beside a real run. */
import { Cancelled } from "../../workspace";
import { advise } from "../../workspace/advice/advise";
import { fitToQuery } from "../../workspace/calibration/from-plan";
import { Bench } from "../../workspace/compare/bench";
import { measurable as requestFor } from "../../workspace/measured";
import { compareMeasured } from "../../workspace/measured/comparison";
import { readPlans } from "../../workspace/measured/pasted";
import { MeasureError } from "../../workspace/measured/plan";
import { compareRun, type Measurable } from "../../workspace/measured/request";
import { predict } from "../../workspace/predict";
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
    const outcome = predict(query, { cancelled });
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
      const { prediction, ...measured } =
        "run" in against
          ? compareRun(query, against.run, { cancelled })
          : compareMeasured(query, readPlans(against.pasted).at(-1)!, { cancelled });
      return { ...found, prediction, measured };
    });
  });
}

export function remedies(attempts: Attempt[], { environment, cancelled }: Task): Jobs["advise"]["output"] {
  return firstUsable(attempts, environment, (query, attempt) => {
    const advice = advise(new Bench({ query, sources: attempts[attempt]!.sources, environment }), { cancelled });
    return "reason" in advice ? advice : { advice };
  });
}

export function measurable(attempts: Attempt[], { environment, cancelled }: Task): Measurable | Refusal {
  return firstUsable(attempts, environment, (query) => {
    const outcome = predict(query, { previewPatch: false, cancelled });
    if (outcome.kind === "cancelled") throw new Cancelled();
    return outcome.kind === "unsupported" ? outcome : measuring(() => requestFor(query));
  });
}

export function fitDevice(
  { attempts, pasted }: Jobs["fitDevice"]["input"],
  { environment }: Task,
): DeviceProfile | Refusal {
  return firstUsable(attempts, environment, (query) => measuring(() => fitToQuery(query, readPlans(pasted).at(-1)!)));
}

function measuring<T>(work: () => T): T | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof MeasureError) return { reason: error.message };
    throw error;
  }
}
