/** Turns a program's strings into statements, each at the place of its string. */
import { readHint } from "./fragment";
import { parseScript, type Parsed } from "./parse";
import type { EmbeddedSql, Located, Statement } from "./syntax";

export function parseEmbedded(strings: readonly EmbeddedSql[], parse: (sql: string) => Parsed): Located[] {
  return strings.flatMap(({ span, sql, reason, comments }) => {
    const notes = comments.map((text): Located => ({ statement: readHint(`-- ${text}`)!, text, span }));
    const unknown = (unknowable: string): Located[] => {
      const statement: Statement = {
        kind: "syntaxError",
        message: unknowable,
        line: span.line,
        column: 1,
        looksLikeQuery: true,
      };
      return [...notes, { statement, text: sql.trim(), span, unknowable }];
    };
    if (reason !== undefined) return unknown(reason);
    const statements = parseScript(sql, parse);
    // A program may talk to other databases too.
    for (const { statement } of statements)
      if (statement.kind === "syntaxError") return unknown(`it is not PostgreSQL's SQL: ${statement.message}`);
    const placed = statements.map((each, at) => ({
      ...each,
      span: { ...span, start: span.start + Math.min(at, span.end - span.start - 1) },
    }));
    return [...notes, ...placed];
  });
}
