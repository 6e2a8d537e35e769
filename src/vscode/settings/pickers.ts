/** Quick picks for the server, the device and the cache state. */
import * as vscode from "vscode";
import { DEVICE_PRESETS } from "../../settings/presets";
import { SERVERS } from "../../settings/servers";
import { DEFAULT_SETTINGS, SETTINGS, showSetting, type SettingName } from "../../settings/settings";
import { isLensOn, toggleLens, updateSetting, useDeviceFile, userSettings } from "./configuration";

interface Choice extends vscode.QuickPickItem {
  /** The setting's value, or a way to ask for it and set it. */
  value: string | (() => Promise<void>);
}

interface Picker {
  name: SettingName;
  title: string;
  icon: string;
  choices: Choice[];
  whenUnset: string;
}

const SERVER: Picker = {
  name: "scanlens.server",
  title: "Server",
  icon: "database",
  whenUnset: `The version that a snapshot names, or else ${SERVERS[DEFAULT_SETTINGS["scanlens.server"]].label}`,
  choices: Object.entries(SERVERS).map(([value, { label }]) => ({ label, value })),
};

const DEVICE: Picker = {
  name: "scanlens.device",
  title: "Device",
  icon: "server",
  whenUnset: DEVICE_PRESETS.nvme.label,
  choices: [
    ...Object.entries(DEVICE_PRESETS).map(([value, { label, readLatencyUs, estimate, source }]) => ({
      value,
      label,
      description: `${readLatencyUs.toLocaleString("en-US")} µs a random read${estimate ? ", an estimate" : ""}`,
      detail: source,
    })),
    { value: askForDeviceFile, label: "From a file…", detail: "A device profile, or fio's JSON output" },
  ],
};

const CACHE: Picker = {
  name: "scanlens.cache",
  title: "Cache state",
  icon: "layers",
  whenUnset: "Cold, except beside a measured run, whose buffer counts then choose the state",
  choices: [
    { value: "cold", label: "Cold", detail: "Nothing is cached" },
    { value: "indexes", label: "Indexes cached", detail: "Indexes are in shared buffers, and the heap is cold" },
    { value: "os", label: "In the page cache", detail: "The kernel has everything, and shared buffers are empty" },
    { value: "warm", label: "Warm", detail: "The same query has just run" },
    { value: askForShare, label: "Partly cached…", detail: "A percentage of the heap is in shared buffers" },
  ],
};

export async function configure(): Promise<void> {
  const items = [
    ...[SERVER, DEVICE, CACHE].map((picker) => ({
      label: `$(${picker.icon}) ${picker.title}`,
      description: currentChoice(picker)?.label ?? currentValue(picker),
      run: () => pick(picker),
    })),
    { label: isLensOn() ? "$(eye-closed) Hide the lens" : "$(eye) Show the lens", run: toggleLens },
    { label: "$(gear) All settings", run: openSettings },
  ];
  const placeHolder = "What to simulate. A SET in the file overrides these.";
  await (await vscode.window.showQuickPick(items, { title: "Scanlens", placeHolder }))?.run();
}

async function pick(picker: Picker): Promise<void> {
  const current = currentChoice(picker);
  const unset = { label: "Not set", detail: picker.whenUnset, value: () => updateSetting(picker.name, undefined) };
  const isSet = new Map(userSettings()).has(picker.name);
  const items = [...picker.choices, unset].map((choice) => ({
    ...choice,
    iconPath: new vscode.ThemeIcon(choice === (isSet ? current : unset) ? "check" : "blank"),
  }));
  const chosen = await vscode.window.showQuickPick(items, { title: `Scanlens: ${picker.title}` });
  if (typeof chosen?.value === "function") await chosen.value();
  else if (chosen) await updateSetting(picker.name, chosen.value);
}

function currentValue({ name }: Picker): string {
  return new Map(userSettings()).get(name) ?? showSetting(DEFAULT_SETTINGS, name);
}

function currentChoice(picker: Picker): Choice | undefined {
  return picker.choices.find(({ value }) => value === currentValue(picker));
}

async function askForDeviceFile(): Promise<void> {
  const [uri] = (await vscode.window.showOpenDialog({ title: "Device profile", filters: { JSON: ["json"] } })) ?? [];
  if (uri) await useDeviceFile(uri);
}

async function askForShare(): Promise<void> {
  const { values } = SETTINGS["scanlens.cache"];
  const share = await vscode.window.showInputBox({
    title: "The share of the heap that is in shared buffers",
    value: "50%",
    validateInput: (text) => (values.parse(text.trim()) === undefined ? `It must be ${values.range}.` : undefined),
  });
  if (share !== undefined) await updateSetting("scanlens.cache", share.trim());
}

async function openSettings(): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openSettings", "@ext:scanlens.scanlens");
}
