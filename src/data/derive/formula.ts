/**
 * One node of a load's expression, such as `a + b`, whose operands are already described as columns. It can compute the
 * node's value for any row. derive.ts probes it with those values, to find where they lie in the heap.
 */
import { compile, type RowFunction } from "../../expression/evaluate";
import { operands, type Expression } from "../../expression/expression";
import { Unsupported } from "../../common/unsupported";
import { combinedTraits, isConstant, type Column, type Traits } from "../layout/column";
import type { Permutation } from "../layout/permutation";

/** What one INSERT … SELECT provides for working out its columns. */
export interface Derivation {
  rows: number;
  /** Rows that earlier loads put in the table. */
  rowsBefore: number;
  /** The place in the script, for assumptions. */
  source: string;
  /** The column that an expression already stands for, such as a field of the FROM clause. */
  known(expression: Expression): Column | undefined;
  nextSeed(): number;
}

export class Formula {
  readonly rows: number;
  /** The operands that are not constant. */
  readonly varying: Column[];
  readonly traits: Traits;
  readonly valueAt: RowFunction;

  constructor(
    readonly expression: Expression,
    /** The column of each operand. */
    readonly parts: readonly Column[],
    readonly derivation: Derivation,
  ) {
    this.rows = derivation.rows;
    this.varying = parts.filter((part) => !isConstant(part));
    this.traits = combinedTraits(expression.type, parts);
    this.valueAt = this.compileWith((part) => part.valueAt);
  }

  /** Compiles the node, taking each operand's value from the function that `input` gives for it. */
  compileWith(input: (part: Column) => RowFunction): RowFunction {
    const args = operands(this.expression);
    const compiled = compile(this.expression, (operand) => {
      const part = this.parts[args.indexOf(operand)];
      return part && operand.kind !== "constant" ? input(part) : undefined;
    });
    if (!compiled) throw new Unsupported("its expression cannot be computed");
    return compiled;
  }

  /** From a position in `order` to the node's value for the row at that position. */
  valuesInOrder(order: Permutation): RowFunction {
    return this.compileWith((part) =>
      part.order === order || isConstant(part) ? part.quantile : (position) => part.valueAt(order.rowAt(position)),
    );
  }
}
