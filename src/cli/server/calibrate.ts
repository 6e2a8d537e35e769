/**
 * `scanlens calibrate`: makes a device profile from fio's output, from the I/O timings in a plan, or by timing reads in
 * a folder, so that predicted times fit the user's own storage.
 */
import { fitToPlan, type Workspace } from "../../workspace";
import { checkProfilePath, FIO_JOB, PROBE_FILE_BYTES, probeDevice, profileText, saveProfile } from "../../connection";
import { formatBytes, formatTime } from "../../report/format";
import { parseDevice, resolveDevice, type DeviceProfile } from "../../settings/device";
import { settingsFrom } from "../../settings/settings";
import { SEE_HELP, UsageError, type Call, type Command } from "../command";
import { readSource, readText } from "../files";
import { assignment, QUERY_OPTIONS } from "../queries";
import { complain, print } from "../terminal";
import { asTask, reporting } from "./dialogue";
import { plansIn, withQueries } from "./plans";

const MB = 2 ** 20;
const MAX_FILE_MB = 2 ** 20;

/** By the option that chooses each. */
const CALIBRATIONS: Record<
  string,
  (value: string, call: Call, workspace: Workspace) => DeviceProfile | Promise<DeviceProfile>
> = {
  fio(path) {
    const { name, text } = readSource(path);
    return parseDevice(text, name);
  },
  plan: fromPlan,
  folder(folder, call) {
    const megabytes = call.count("size", MAX_FILE_MB);
    return asTask((task) => probeDevice(folder, { ...task, fileBytes: megabytes && megabytes * MB }));
  },
};

export const calibrate: Command = {
  operands: "[FILE...]",
  summary: "make a device profile from a measurement",
  details: `Give one of --fio, --plan and --folder. With --plan, the files and --query say what
was run; without them, only a plan with an index scan will do.`,
  options: {
    "print-job": { help: "print the job to give to fio" },
    fio: { value: "FILE", help: "fit to fio's JSON output" },
    plan: { value: "FILE", help: "fit to the I/O Timings in the output of EXPLAIN (ANALYZE, BUFFERS)" },
    folder: { value: "FOLDER", help: "time direct reads of a scratch file there, which loads the device for 12 s" },
    size: { value: "MB", help: `the scratch file's size, ${formatBytes(PROBE_FILE_BYTES)} by default` },
    query: QUERY_OPTIONS.query,
    set: QUERY_OPTIONS.set,
    label: { value: "NAME", help: "what reports call the device" },
    output: { value: "FILE", help: "save the profile, rather than print it" },
  },
  run: (call, workspace) =>
    reporting(async () => {
      if (call.has("print-job")) {
        print(FIO_JOB);
        return 0;
      }
      const [way, ...others] = Object.keys(CALIBRATIONS).filter((name) => call.has(name));
      if (way === undefined || others.length > 0)
        throw new UsageError(`calibrate takes one of --fio, --plan, --folder and --print-job${SEE_HELP}`);
      if (way !== "plan" && call.operands.length > 0)
        throw new UsageError("calibrate takes SQL files only with --plan");
      const path = call.last("output");
      if (path !== undefined) await checkProfilePath(path);
      const fitted = await CALIBRATIONS[way]!(call.last(way)!, call, workspace);
      const profile = { ...fitted, label: call.last("label") ?? fitted.label };
      if (path === undefined) {
        print(profileText(profile).trimEnd());
        return 0;
      }
      await saveProfile(path, profile);
      print(
        `Wrote ${path}: ${formatTime(profile.readLatencyUs / 1000)} for a random block. Use it with --set scanlens.device=${path}`,
      );
      return 0;
    }),
};

async function fromPlan(path: string, call: Call, workspace: Workspace): Promise<DeviceProfile> {
  const plans = plansIn(path).sort((a, b) => a.nodes[0]!.reads - b.nodes[0]!.reads);
  if (call.operands.length > 0) return workspace.fitDevice(...(await withQueries(call, workspace, plans)).at(-1)!);
  complain("scanlens: warning: without the schema, reads are taken to be random; read-ahead would flatter the device");
  const settings = settingsFrom(call.all("set").map((text) => assignment("--set", text)));
  return fitToPlan(plans.at(-1)!, resolveDevice(settings, readText));
}
