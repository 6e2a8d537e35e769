/**
 * `scanlens compare` and `scanlens sweep`: predict each query under several sets of settings, and print the results
 * side by side.
 */
import { compare, findBest, MAX_AXIS_VALUES, MAX_POINTS, METRICS, sweep, type Metric } from "../../workspace";
import { SEE_HELP, UsageError, type Command } from "../command";
import { ABOUT_FILES, QUERY_OPTIONS } from "../queries";
import { SCENARIO_OPTIONS, scenariosOf } from "./scenarios";
import { FORMATS, runStudies, SQL_FORMATS } from "./studies";

const METRIC_NAMES = Object.keys(METRICS) as [Metric, ...Metric[]];

const ABOUT_SCENARIOS = `A scenario is NAME=VALUE[,NAME=VALUE]..., after an optional "title:". NAME is a
setting, limit or order (asc or desc). The baseline is the query as it stands.`;

const compareCommand: Command = {
  operands: "[FILE...]",
  summary: "compare scenarios with a baseline, or find the best I/O settings",
  details: `${ABOUT_SCENARIOS}\nWith no scenario, the versions are compared.\n\n${ABOUT_FILES}`,
  options: {
    ...SCENARIO_OPTIONS,
    best: { help: "search the I/O settings for the smallest change that gets most of the gain" },
    ...QUERY_OPTIONS,
    format: { value: "FORMAT", help: "text (the default), json, markdown, csv, set or alter-system" },
  },
  run(call, workspace) {
    const output = { format: call.choice("format", [...FORMATS, ...SQL_FORMATS]), metric: "time" } as const;
    const given = Object.keys(SCENARIO_OPTIONS).find((option) => call.has(option));
    if (call.has("best")) {
      if (given) throw new UsageError(`--best makes its own scenarios, and takes no --${given}`);
      return runStudies(call, workspace, output, findBest);
    }
    const scenarios = scenariosOf(call, given ? undefined : "versions");
    return runStudies(call, workspace, output, (runner, options) => compare(runner, scenarios(runner), options));
  },
};

const sweepCommand: Command = {
  operands: "[FILE...]",
  summary: "vary one or two settings, or the LIMIT, for each scenario",
  details: `VALUES is a list such as 0,4,16. In it, 1..64 doubles and 0..32+8 steps. Without
VALUES, the setting's usual ones are taken. The limits are ${MAX_AXIS_VALUES} values for a
setting, and ${MAX_POINTS} points.\n\n${ABOUT_SCENARIOS}\n\n${ABOUT_FILES}`,
  options: {
    over: { value: "NAME[=VALUES]", help: "the setting to vary, or limit; give it twice for a grid" },
    show: { value: "FIGURE", help: `what the tables hold: ${METRIC_NAMES.join(", ")}` },
    ...SCENARIO_OPTIONS,
    ...QUERY_OPTIONS,
    format: { value: "FORMAT", help: "text (the default), json, markdown or csv" },
  },
  run(call, workspace) {
    if (!call.has("over")) throw new UsageError(`sweep needs --over NAME${SEE_HELP}`);
    const axes = call.all("over").map((text) => {
      const [name = "", ...values] = text.split("=");
      return { name: name.trim(), values: values.join("=") };
    });
    const output = { format: call.choice("format", FORMATS), metric: call.choice("show", METRIC_NAMES) };
    const scenarios = scenariosOf(call);
    return runStudies(call, workspace, output, (runner, options) => sweep(runner, scenarios(runner), axes, options));
  },
};

export const COMPARING: Record<string, Command> = { compare: compareCommand, sweep: sweepCommand };
