/** The key under which a query's parameter values and advice are kept, so that reformatting the query loses neither. */
import { tokens } from "../sql/text/tokens";

/** Equal for queries that differ only as a formatter makes them: in spaces, comments and the case of bare words. */
export function queryKey(query: string): string {
  return Array.from(tokens(query))
    .filter(({ kind }) => kind !== "comment")
    .map(({ kind, start, end }) => (kind === "word" ? query.slice(start, end).toLowerCase() : query.slice(start, end)))
    .join(" ");
}
