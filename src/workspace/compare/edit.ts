/** An edit to the file that holds a query. It is tried by reading the edited file again, as the editor would. */
import type { Assignments } from "../../settings/settings";
import { Unsupported } from "../../common/unsupported";
import { readScript } from "../script/script";
import { inOrder, type Environment, type Query } from "../script/query";

/** sqlc's `-- name:` and an excuse from `check` are for the statement below them, and must stay with the query. */
const QUERY_COMMENT = /^\s*--\s*(name:|scanlens( v\d+)?:\s*(excuse\b(?!\.|\s+\w+=)|(calls|max-[\w-]+)\s*=))/i;
/** A hint has to stay above the new SQL, which acts on the table as the hint describes it. */
const PLAIN_COMMENT = /^\s*--(?!\s*scanlens)/i;

export interface Edit {
  /** Offsets in the query's source. */
  start: number;
  end: number;
  text: string;
  /** Values are kept by a query's text, so an edit that rewrites the query brings them along. */
  parameters?: Assignments;
}

/** A source that is not among the input's was included with `\i`. */
export function sourceTextOf({ source, input: { sources, environment } }: Query): string {
  return sources.findLast(({ name }) => name === source)?.text ?? environment.readFile(source);
}

/**
 * The edit must lie above the query, or end with it. In that case the query is the first that starts `queryOffset` or
 * more into the new text. Throws Unsupported if the new text fails, or leaves no query.
 */
export function withEdit(original: Query, edit: Edit, queryOffset = 0): Query {
  const { source: name, span, input } = original;
  const { start, end, parameters } = edit;
  const old = sourceTextOf(original);
  const text = old.slice(0, start) + edit.text + old.slice(end);
  const sources = input.sources.map((source) => (source.name === name ? { name, text } : source));
  const environment: Environment = {
    ...input.environment,
    readFile: (path) => (path === name ? text : input.environment.readFile(path)),
    ...(parameters && { parameters: () => parameters }),
  };
  const { queries, changes, messages } = readScript(sources, environment, input.cache);
  const startsIn =
    (from: number, to: number) =>
    (each: Pick<Query, "source" | "span">): boolean =>
      each.source === name && each.span.start >= from && each.span.start < to;

  const complaint = messages.find(startsIn(start, start + edit.text.length));
  if (complaint) throw new Unsupported(`the scenario's SQL fails: ${complaint.text}`);
  const growth = text.length - old.length;
  const query = (
    !original.utility && original.statement.kind === "select" && !original.statement.select.modifies
      ? queries
      : inOrder(queries, changes)
  ).find(startsIn(end <= span.start ? span.start + growth : start + queryOffset, span.end + growth));
  if (!query) throw new Unsupported("the scenario's SQL does not end in a SELECT that reads a table");
  return query;
}

/** A program's text cannot be edited as SQL, so its query is read again as a file of its own. */
export function asScript(query: Query): Query {
  const { source: name, input, text, span } = query;
  const at = input.sources.findIndex((source) => source.name === name && source.embedded);
  if (at < 0 || query.unknowable !== undefined) return query;
  const sources = [
    ...input.sources.slice(0, at).filter(({ embedded }) => !embedded),
    { name, text: "\n".repeat(span.line - 1) + text },
  ];
  const { queries, changes } = readScript(sources, input.environment, input.cache);
  return inOrder(queries, changes).findLast(({ source }) => source === name) ?? query;
}

/** Where the statement at `offset` starts, together with the comments that are for it. */
export function withItsComments(text: string, offset: number): number {
  let [start, found] = [lineStart(text, offset), offset];
  if (text.slice(start, offset).trim() !== "") return offset;
  while (start > 0) {
    const line = text.slice(lineStart(text, start - 1), start);
    start -= line.length;
    if (QUERY_COMMENT.test(line)) found = start + line.indexOf("--");
    else if (!PLAIN_COMMENT.test(line)) break;
  }
  return found;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}
