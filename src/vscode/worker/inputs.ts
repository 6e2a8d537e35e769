/** What one job reads beside its document: settings, the schema, included files and parameters' values. */
import type { Environment, Workspace } from "../../workspace";
import { queryKey } from "../query-key";
import type { Content, Files } from "./files";
import type { Context, Problem } from "./protocol";
import { budgetFrom } from "../../settings/budget";

export interface Inputs extends Environment {
  workspace: Workspace;
  cancelled: () => boolean;
  /** The schema's entries that gave no text. */
  unread: Problem[];
  /** A schema file or an included one, by its name in messages. */
  fileNamed: (name: string) => Content | undefined;
}

export function inputsOf(context: Context, files: Files, workspace: Workspace, cancelled: () => boolean): Inputs {
  const listed = context.schema.filter((file) => "uri" in file);
  const contents = new Map(files.read(listed, context).map((content, at) => [listed[at]!.name, content]));
  const schema = context.schema.map((file) => ({
    name: file.name,
    ...("uri" in file ? contents.get(file.name)! : { reason: file.problem }),
  }));
  const parameters = new Map(context.parameters.map(([query, values]) => [queryKey(query), values]));
  return {
    settings: context.settings,
    budget: budgetFrom(context.budgets ?? []),
    nowMs: context.nowMs,
    workspace,
    cancelled,
    schema: schema.flatMap((file) => ("text" in file ? { name: file.name, text: file.text } : [])),
    unread: schema.flatMap((file) =>
      "reason" in file ? { text: `cannot read ${file.name} in scanlens.schema: ${file.reason}` } : [],
    ),
    fileNamed: (name) => contents.get(name),
    readFile(name) {
      const content = contents.get(name) ?? files.read([{ name }], context)[0]!;
      contents.set(name, content);
      if ("reason" in content) throw new Error(content.reason);
      return content.text;
    },
    parameters: (query) => (parameters.size > 0 && parameters.get(queryKey(query))) || [],
  };
}
