/** "Calibrate Device": a profile from fio, from a measured plan, or from reads that Scanlens times itself. */
import { formatTime } from "../../report/format";
import { parseDevice } from "../../settings/device";
import type { DeviceProfile } from "../../settings/profile";
import { Analyzer } from "../analyzer";
import { readText } from "../files/reader";
import { inform } from "../notify";
import type { Project } from "../project";
import { useDeviceFile } from "../settings/configuration";
import { activeTarget } from "../target";
import { askForPath, withLive, withProgress, type Live } from "./connection";
import * as vscode from "vscode";

type Way = (live: Live) => Promise<DeviceProfile | undefined>;

export async function calibrateDevice(project: Project, analyzer: Analyzer): Promise<void> {
  const ways: (vscode.QuickPickItem & { way: Way })[] = [
    {
      label: "Time reads in a folder",
      detail: "Writes a 1 GB scratch file on this machine, and loads its device for 10 seconds",
      way: fromFolder,
    },
    { label: "From fio's output", detail: "The JSON that fio wrote on the database's machine", way: fromFio },
    { label: "Show the job for fio", way: showJob },
    {
      label: "From a copied plan",
      detail: "EXPLAIN (ANALYZE, BUFFERS) with I/O Timings, of the query at the cursor",
      way: (live) => fromPlan(live, project, analyzer),
    },
  ];
  const chosen = await vscode.window.showQuickPick(ways, { title: "Scanlens: calibrate a device" });
  if (!chosen) return;
  await withLive("calibrate", async (live) => {
    const profile = await chosen.way(live);
    const latency = profile && `${formatTime(profile.readLatencyUs / 1000)} for a random block.`;
    const file = latency && (await askForPath("Scanlens: save the profile as", "scanlens.device.json", latency));
    if (!profile || !file) return;
    await live.saveProfile(file, profile);
    const isUsed = await useDeviceFile(vscode.Uri.file(file));
    inform(`${isUsed ? "Predictions now use" : "Saved"} ${vscode.workspace.asRelativePath(file)}: ${latency}`);
  });
}

async function fromFolder(live: Live): Promise<DeviceProfile | undefined> {
  const [uri] =
    (await vscode.window.showOpenDialog({
      title: "A folder on the device",
      canSelectFolders: true,
      canSelectFiles: false,
    })) ?? [];
  return uri && withProgress("Timing reads", (task) => live.probeDevice(uri.fsPath, task));
}

async function fromFio(live: Live): Promise<DeviceProfile | undefined> {
  const [uri] = (await vscode.window.showOpenDialog({ title: "fio's output", filters: { JSON: ["json"] } })) ?? [];
  if (!uri) return undefined;
  const name = vscode.workspace.asRelativePath(uri);
  const text = await readText(uri).catch((error: unknown) => {
    throw new live.LiveError("file", `cannot read ${name}: ${(error as Error).message}`);
  });
  return parseDevice(text, name);
}

async function showJob(live: Live): Promise<undefined> {
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language: "ini", content: live.FIO_JOB }),
  );
  return undefined;
}

async function fromPlan(live: Live, project: Project, analyzer: Analyzer): Promise<DeviceProfile | undefined> {
  const target = activeTarget();
  if (!target) throw new live.LiveError("file", "put the cursor in the query that the plan is of");
  const input = { attempts: await project.readingsOf(target), pasted: await vscode.env.clipboard.readText() };
  const fitted = await analyzer.run("fitDevice", input, await project.contextOf(target.document));
  if (fitted && "reason" in fitted) throw new live.LiveError("file", fitted.reason);
  return fitted;
}
