/** "Import from Server" */
import { formatCounted } from "../../report/format";
import { inform } from "../notify";
import { addSchema } from "../schema";
import { askForPath, Connector, withLive } from "./connection";
import * as vscode from "vscode";

/** True once a snapshot is in use. */
export function importFromServer(connector: Connector): Promise<boolean | undefined> {
  return withLive("import", async (live) => {
    const target = await connector.choose(live, true);
    if (target === undefined) return false;
    const file = await askForPath(
      "Scanlens: save the snapshot as",
      "scanlens.snapshot.sql",
      live.SAMPLE_VALUES_WARNING,
    );
    if (file === undefined) return false;
    const { tables, version, warnings } = await connector.run(live, target, "Importing", (options) =>
      live.importSnapshot(file, options),
    );
    const name = vscode.workspace.asRelativePath(file, false);
    await addSchema([name], "first");
    inform(
      [`Imported ${formatCounted(tables, "table")} from PostgreSQL ${version} into ${name}.`, ...warnings].join(" "),
    );
    return true;
  });
}
