/** Binds terms to a relation's fields, and derives columns from them. */
import { bind, type Scope } from "../../../expression/bind";
import type { Expression } from "../../../expression/expression";
import { isVolatile } from "../../../expression/tree";
import { UNKNOWN } from "../../../types/types";
import type { Term } from "../../../sql/syntax";
import { attempt, Unsupported } from "../../../common/unsupported";
import { derive } from "../../../data/derive/derive";
import type { Derivation } from "../../../data/derive/formula";
import type { Column } from "../../../data/layout/column";
import { mix } from "../../../common/random";
import { lazy } from "../../../common/lazy";
import type { Field, Relation } from "./relation";

/** What a statement of the script can see, apart from tables. */
export interface StatementContext extends Omit<Scope, "column"> {
  /** "setup.sql:12" */
  source: string;
}

export interface LoadContext extends StatementContext {
  rowsBefore: number;
  nextSeed: () => number;
}

export class Frame {
  constructor(
    readonly relation: Relation,
    private readonly context: LoadContext,
  ) {}

  bind(term: Term): Expression {
    const column: Scope["column"] = (qualifier, name) => {
      const at = this.relation.fields.findIndex(
        (field) => field.name === name && (qualifier === undefined || field.qualifier === qualifier),
      );
      return at < 0 ? undefined : this.reference(at);
    };
    return bind(term, { ...this.context, column });
  }

  /** A reference is named after its field, and numbered where that name is taken. */
  reference(at: number): Expression {
    const { type, constant } = this.relation.fields[at]!;
    return constant ?? { kind: "column", type, name: this.labelOf(at) };
  }

  /** Each derivation has seeds of its own, so that the order in which columns are asked for changes nothing. */
  derivation(): Derivation {
    const { rows, fields } = this.relation;
    const { rowsBefore, source, nextSeed } = this.context;
    const seed = nextSeed();
    let draws = 0;
    const known = (expression: Expression): Column | undefined =>
      expression.kind === "column" ? fields.find((_, at) => this.labelOf(at) === expression.name)?.column() : undefined;
    return { rows, rowsBefore, source, known, nextSeed: () => mix(seed, draws++) };
  }

  derive(expression: Expression): Column {
    return derive(expression, this.derivation());
  }

  field(name: string, expression: Expression): Field {
    const derivation = this.derivation();
    const column = lazy(() => derive(expression, derivation));
    return { name, type: expression.type, column, ...(expression.kind === "constant" && { constant: expression }) };
  }

  private labelOf(at: number): string {
    const { fields } = this.relation;
    const { name } = fields[at]!;
    return fields.findIndex((field) => field.name === name) === at ? name : `${name}_${at}`;
  }
}

export function failedField(name: string, reason: Unsupported): Field {
  const column = (): never => {
    throw reason;
  };
  return { name, type: UNKNOWN, column };
}

/** Whether a default draws a new value for each row, as gen_random_uuid() and nextval() do. */
export function differsByRow(term: Term | undefined, context: StatementContext): boolean {
  const expression = term && attempt(() => bind(term, { ...context, column: () => undefined }));
  return expression !== undefined && !(expression instanceof Unsupported) && isVolatile(expression);
}
