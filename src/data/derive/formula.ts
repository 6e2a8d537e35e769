/** One operation over columns that are already understood. The rules in this folder try to find its layout. */
import { compile, type RowFunction } from "../../expression/evaluate";
import { operands, type Expression } from "../../expression/expression";
import { Unsupported } from "../../common/unsupported";
import { combinedTraits, isConstant, type Column, type Traits } from "../layout/column";
import type { Permutation } from "../layout/permutation";

/** The rows over which expressions are derived. */
export interface Derivation {
  rows: number;
  /** Rows that earlier loads put in the table. */
  rowsBefore: number;
  /** The place in the script, for assumptions. */
  source: string;
  known(expression: Expression): Column | undefined;
  nextSeed(): number;
}

export class Formula {
  readonly rows: number;
  readonly varying: Column[];
  readonly traits: Traits;
  readonly valueAt: RowFunction;

  constructor(
    readonly expression: Expression,
    readonly parts: readonly Column[],
    readonly derivation: Derivation,
  ) {
    this.rows = derivation.rows;
    this.varying = parts.filter((part) => !isConstant(part));
    this.traits = combinedTraits(expression.type, parts);
    this.valueAt = this.over((part) => part.valueAt);
  }

  /** The operation, with each operand read as `input` says. */
  over(input: (part: Column) => RowFunction): RowFunction {
    const args = operands(this.expression);
    const compiled = compile(this.expression, (operand) => {
      const part = this.parts[args.indexOf(operand)];
      return part && operand.kind !== "constant" ? input(part) : undefined;
    });
    if (!compiled) throw new Unsupported("its expression cannot be computed");
    return compiled;
  }

  /** The results, for the rows in the given order. */
  along(order: Permutation): RowFunction {
    return this.over((part) =>
      part.order === order || isConstant(part) ? part.quantile : (position) => part.valueAt(order.rowAt(position)),
    );
  }
}
