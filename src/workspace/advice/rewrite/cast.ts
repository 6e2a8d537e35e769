/** An index cannot serve a column that is cast, as an integer is to meet a numeric. The cast can go on the value instead. */
import type { Baseline, Rewrite } from "../remedy";
import { isEquality } from "../../../expression/lists";
import { typeCategory, typeLabel } from "../../../types/types";
import { applyReplacements, operandAt, spelled, textOf, wordsIn } from "./text";

export function castOnValue(text: string, { scans }: Baseline): Rewrite[] {
  const columns = scans.flatMap(({ plan }) =>
    plan.filter.filter(isEquality).flatMap(({ args: [operand] }) => {
      const [column] = operand.kind === "call" && operand.name === "cast" ? operand.args : [];
      return column?.kind === "column" && /^(integer|uuid)$/.test(typeCategory(column.type)) ? column : [];
    }),
  );
  const words = wordsIn(text);
  return columns.flatMap(({ name, type }) => {
    const replacements = words.flatMap(({ word, end }, at) => {
      const [written] =
        word === name || word === `"${name}"` ? (/^(: : \S+ )?=/.exec(spelled(words.slice(at + 1, at + 5))) ?? []) : [];
      const value = written === undefined ? [] : operandAt(words, at + 1 + written.split(" ").length, 1);
      if (!/^[$:@?%'\d]/.test(value[0]?.word ?? "")) return [];
      const operand = /^[$:@]?\w+$/.test(textOf(text, value)) ? textOf(text, value) : `(${textOf(text, value)})`;
      return { start: end, end: value.at(-1)!.end, text: ` = ${operand}::${typeLabel(type)}` };
    });
    if (replacements.length === 0) return [];
    return {
      kind: "cast",
      title: `Cast the value to ${typeLabel(type)}, so that ${name} is not cast`,
      text: applyReplacements(text, replacements),
      price: `A value that is no ${typeLabel(type)} is rounded or raises an error, where it matched nothing. Better still, have the application send that type.`,
    };
  });
}
