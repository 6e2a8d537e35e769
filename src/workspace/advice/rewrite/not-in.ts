/** NOT IN (SELECT …) is tested row by row, against a hash table only if that fits in memory. NOT EXISTS is an anti join. */
import type { Rewrite } from "../remedy";
import { applyReplacements, bracketAt, operandAt, rangeOf, spelled, textOf, unusedName, wordsIn } from "./text";

export function notInAsNotExists(text: string): Rewrite[] {
  const rewritten = withoutNotIn(text);
  const price =
    "The rows differ where there are NULLs. NOT IN returns nothing if the subquery yields a NULL, and leaves out a row " +
    "whose own value is NULL. NOT EXISTS ignores the first, and returns the second.";
  return rewritten === text
    ? []
    : [{ kind: "NOT EXISTS", title: "Write NOT EXISTS in place of NOT IN", text: rewritten, price }];
}

/** The subquery stays whole inside the new one, so that the operand's names cannot come to mean its columns. */
function withoutNotIn(text: string): string {
  const words = wordsIn(text);
  const at = words.findIndex((_, first) => /^not in \( (select|with)$/.test(spelled(words.slice(first, first + 4))));
  if (at < 1) return text;
  const [operand, subquery] = [operandAt(words, at - 1, -1), bracketAt(words, at + 2)];
  const [table, column] = [unusedName(words, "listed"), unusedName(words, "value")];
  const test = `${table}.${column} = ${textOf(text, operand)}`;
  const replacement = `NOT EXISTS (SELECT FROM ${textOf(text, subquery)} ${table} (${column}) WHERE ${test})`;
  return withoutNotIn(applyReplacements(text, [{ ...rangeOf([...operand, ...subquery]), text: replacement }]));
}
