/** Where a fresh snapshot goes among the schema files that were chosen earlier. */
import * as vscode from "vscode";
import { listEntry } from "../files/listing";
import { readText } from "../files/reader";
import { schemaEntries, type SchemaFiles } from "../schema";
import type { SchemaFile } from "../worker/protocol";

/** What defines a table or its rows, and so would replace what the snapshot says of it. */
const DEFINES_TABLES = /\b(create\s+(\w+\s+){0,2}table|insert\s+into|pg_restore_relation_stats)\b|^\s*copy\s/im;
/** A larger file is a dump, and is not worth reading to find that out. */
const MAX_HINT_FILE_BYTES = 2 ** 20;

export interface Placement {
  /** The entries whose tables the snapshot replaces. */
  superseded: string[];
  /** The last file of each folder among them. */
  applied: string[];
}

/**
 * Dumps and migrations are read before the snapshot, so only tables that it lacks are left of them. Files that only add
 * to tables, with hints or indexes, are read after it. So are migrations that are written from now on.
 */
export async function useSnapshot(schema: SchemaFiles, snapshot: string): Promise<Placement> {
  const [superseded, later, applied]: [string[], string[], string[]] = [[], [], []];
  for (const entry of schemaEntries().filter((each) => each !== snapshot)) {
    const files = (await listEntry(entry)).files.filter(({ name }) => name !== snapshot);
    const defines = await someDefinesTables(files);
    (defines ? superseded : later).push(entry);
    if (defines && files.at(-1)!.name !== entry) applied.push(files.at(-1)!.name);
  }
  await schema.set([...superseded, snapshot, ...later], applied);
  return { superseded, applied };
}

async function someDefinesTables(files: readonly SchemaFile[]): Promise<boolean> {
  for (const file of files) if ("uri" in file && (await definesTables(vscode.Uri.parse(file.uri)))) return true;
  return false;
}

/** A file that cannot be read goes before the snapshot, where it can do no harm. */
async function definesTables(uri: vscode.Uri): Promise<boolean> {
  try {
    return (await vscode.workspace.fs.stat(uri)).size > MAX_HINT_FILE_BYTES || DEFINES_TABLES.test(await readText(uri));
  } catch {
    return true;
  }
}
