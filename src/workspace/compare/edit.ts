/** An edit to the file that holds a query. It is tried by reading the edited file again, as the editor would. */
import type { Assignments } from "../../settings/settings";
import { Unsupported } from "../../common/unsupported";
import { readScript, type Environment, type Query, type Source } from "../script/script";

/** A query, and what it was read from. */
export interface Subject {
  query: Query;
  sources: readonly Source[];
  environment: Environment;
}

export interface Edit {
  /** Offsets in the query's source. */
  start: number;
  end: number;
  text: string;
  /** Values are kept by a query's text, so an edit that rewrites the query brings them along. */
  parameters?: Assignments;
}

/** A source that is not among the subject's was included with `\i`. */
export function sourceTextOf({ query, sources, environment }: Subject): string {
  return sources.findLast(({ name }) => name === query.source)?.text ?? environment.readFile(query.source);
}

/**
 * The edit must lie above the query, or end with it. In that case the query is the first that starts `queryOffset` or
 * more into the new text. Throws Unsupported if the new text fails, or leaves no query.
 */
export function withEdit(subject: Subject, edit: Edit, queryOffset = 0): Subject {
  const { source: name, span } = subject.query;
  const { start, end, parameters } = edit;
  const old = sourceTextOf(subject);
  const text = old.slice(0, start) + edit.text + old.slice(end);
  const sources = subject.sources.map((source) => (source.name === name ? { name, text } : source));
  const environment: Environment = {
    ...subject.environment,
    readFile: (path) => (path === name ? text : subject.environment.readFile(path)),
    ...(parameters && { parameters: () => parameters }),
  };
  const { queries, messages } = readScript(sources, environment);
  const startsIn =
    (from: number, to: number) =>
    (each: Pick<Query, "source" | "span">): boolean =>
      each.source === name && each.span.start >= from && each.span.start < to;

  const complaint = messages.find(startsIn(start, start + edit.text.length));
  if (complaint) throw new Unsupported(`the scenario's SQL fails: ${complaint.text}`);
  const growth = text.length - old.length;
  const query = queries.find(
    startsIn(end <= span.start ? span.start + growth : start + queryOffset, span.end + growth),
  );
  if (!query) throw new Unsupported("the scenario's SQL does not end in a SELECT that reads a table");
  return { query, sources, environment };
}
