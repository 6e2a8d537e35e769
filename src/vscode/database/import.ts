/** "Import from Server" */
import * as vscode from "vscode";
import type { ImportOptions } from "../../connection";
import { formatCounted } from "../../report/format";
import { settingPath } from "../files/paths";
import { inform, plain } from "../notify";
import type { SchemaFiles } from "../schema";
import { askForPath, Connector, withLive } from "./connection";
import { useSnapshot, type Placement } from "./schema-order";

/** True once a snapshot is in use. */
export function importFromServer(connector: Connector, schema: SchemaFiles): Promise<boolean | undefined> {
  return withLive("import", async (live) => {
    const target = await connector.choose(live, true);
    if (target === undefined) return false;
    const file = await askForPath(
      "Scanlens: save the snapshot as",
      "scanlens.snapshot.sql",
      "It holds the schema, sizes, statistics and settings. An earlier snapshot of this name is replaced.",
    );
    const values = file === undefined ? undefined : await askForValues();
    if (file === undefined || values === undefined) return false;
    const name = settingPath(vscode.Uri.file(file));
    const { tables, version, warnings } = await connector
      .run(live, target, "Importing", (options) => live.importSnapshot(file, { ...options, values }))
      .catch((error: unknown) => {
        if (error instanceof live.LiveError && error.kind === "cancelled")
          inform(`The import was cancelled, and nothing was written to ${name}.`);
        throw error;
      });
    const placement = await useSnapshot(schema, name);
    inform(
      [`Imported ${formatCounted(tables, "table")} from PostgreSQL ${version} into ${name}.`, ...about(placement)].join(
        " ",
      ),
    );
    if (warnings.length > 0) void showWarnings(warnings);
    return true;
  });
}

/** Undefined if the user declines. */
async function askForValues(): Promise<ImportOptions["values"]> {
  const choices = [
    { values: "none", label: "No values", detail: "Safe to commit. Text is hidden, and numbers and times are rounded" },
    { values: "named", label: "Values of some columns…", detail: "For ranges and LIKE on those columns" },
    {
      values: "all",
      label: "Values of all columns",
      detail: "Real values from the statistics. Do not commit it unread",
    },
  ] as const;
  const title = "Scanlens: which sample values may the snapshot hold?";
  const chosen = await vscode.window.showQuickPick(choices, { title, ignoreFocusOut: true });
  switch (chosen?.values) {
    case undefined:
      return undefined;
    case "none":
      return [];
    case "all":
      return "all";
    case "named": {
      const asked = { title: "Scanlens: keep the values of these columns", placeHolder: "orders.status, countries.*" };
      const names = await vscode.window.showInputBox({ ...asked, ignoreFocusOut: true });
      return names === undefined ? undefined : [names];
    }
  }
}

function about({ superseded, applied }: Placement): string[] {
  return [
    ...(superseded.length > 0 ? [`Its tables replace those of ${superseded.join(", ")}.`] : []),
    ...(applied.length > 0 ? [`Migrations after ${applied.join(" and ")} build on it.`] : []),
  ];
}

/** A notification shows only its first line unless it has a button, and only a few notifications show at once. */
async function showWarnings(warnings: readonly string[]): Promise<void> {
  const count = formatCounted(warnings.length, "warning");
  const text = plain(`The import has ${count}. ${warnings.join(" ")}`);
  if ((await vscode.window.showWarningMessage(text, "Open as Text")) === undefined) return;
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content: warnings.join("\n\n") }));
}
