/**
 * Decides at which scan or join each condition of a query level is tested, and derives the equalities that follow from
 * others. After PostgreSQL 18's initsplan.c and equivclass.c.
 */
import { memoize } from "../common/lazy";
import { compare } from "../expression/comparison";
import type { Expression } from "../expression/expression";
import { isConstant } from "../expression/nodes";
import { isVolatile } from "../expression/tree";
import { BOOL } from "../types/types";
import type { Settings } from "../settings/settings";
import { hasAggregates, includes, isEquality, unique } from "../expression/lists";
import { lateralColumnsOf, rangesOf, type FromList, type JoinNode, type JoinTree } from "./query/query";
import { simplified } from "./simplify";
import { setFunctionOf } from "../expression/functions/sets";

/** A set of range table entries, with one bit for each. */
export type Relids = number;

export function isSubset(part: Relids, whole: Relids): boolean {
  return (part & ~whole) === 0;
}

/**
 * An outer, semi or anti join. `left` and `right` are the least that must be on each side (min_lefthand,
 * min_righthand).
 */
export interface SpecialJoinInfo {
  type: Exclude<JoinNode["type"], "Inner">;
  left: Relids;
  right: Relids;
  on: Expression[];
}

export interface RestrictInfo {
  expression: Expression;
  /** required_relids: what must be joined before it can be tested. */
  relids: Relids;
  /** The outer join whose ON clause it is part of. */
  of?: SpecialJoinInfo;
  /** The condition or equivalence that it comes from. */
  source: object;
  /** Of the parts of an OR that scans test too, and that the join must not count again. */
  extractedSelectivity?: number;
}

/** The joinlist of deconstruct_jointree. A nested list is joined first, on its own. */
export type JoinList = (Relids | JoinList)[];

/** The relations that are joined by inner joins only. Equalities are combined within a domain, never across. */
interface JoinDomain {
  relids: Relids;
  equivalences: Expression[][];
}

export class Conditions {
  clauses: RestrictInfo[] = [];
  readonly specialJoins: SpecialJoinInfo[] = [];
  /** The equivalence classes: sets of expressions that are equal in every row that passes. */
  readonly equivalences: Expression[][];
  readonly joinList: JoinList;
  private readonly domains: JoinDomain[] = [];
  /** Returns the same object for the same two sides, so that estimates for it can be cached. */
  readonly equalityOf = memoize((left: Expression) => memoize((right: Expression) => equality(left, right)));

  constructor(
    from: FromList,
    private readonly relidsOf: (expression: Expression | JoinTree) => Relids,
    private readonly settings: Settings,
  ) {
    this.joinList = this.visit(from, this.newDomain(from));
    this.reconsiderOuterJoinClauses();
    this.equivalences = this.domains.flatMap(({ equivalences }) => equivalences);
    for (const domain of this.domains)
      for (const members of domain.equivalences)
        for (const each of this.equalities(members)) this.add(each, domain, members);
  }

  /** Whether it has one value for the whole level: a constant, or a reference to an outer query. */
  isFixed(expression: Expression): boolean {
    return (
      this.relidsOf(expression) === 0 &&
      !hasAggregates(expression) &&
      !isVolatile(expression) &&
      !setFunctionOf(expression) &&
      !(expression.kind === "call" && expression.over)
    );
  }

  /** baserestrictinfo: the conditions on one relation alone. */
  restrictionsOf(relid: Relids): Expression[] {
    return this.clauses.filter(({ relids, of }) => relids === relid && !of).map(({ expression }) => expression);
  }

  /**
   * build_joinrel_restrictlist: the clauses that can first be tested at this join, with one for each equivalence class.
   */
  between(a: Relids, b: Relids): RestrictInfo[] {
    const listed = this.clauses.filter(
      ({ relids }) => isSubset(relids, a | b) && !isSubset(relids, a) && !isSubset(relids, b),
    );
    const implied = this.equivalences.flatMap((members): RestrictInfo[] => {
      const [left, right] = [a, b].map((side) => members.find((member) => this.relidsOf(member) & side));
      if (!left || !right || members.some((member) => this.isFixed(member))) return [];
      return [
        {
          expression: this.equalityOf(left)(right),
          relids: this.relidsOf(left) | this.relidsOf(right),
          source: members,
        },
      ];
    });
    return [...listed, ...implied];
  }

  /** join_clause_is_movable_to: the join clauses that a scan can test if it gets the rows of `outer` as parameters. */
  movableTo(relid: Relids, outer: Relids): RestrictInfo[] {
    const listed = this.clauses.filter(({ expression, relids, of }) => {
      const named = this.relidsOf(expression);
      const isInPlace = of
        ? of.type !== "Full" && of.right & relid && !this.isNullableWithin(relid, of)
        : relids === named;
      return isInPlace && named & relid && named !== relid && isSubset(named, relid | outer);
    });
    return [...listed, ...this.between(relid, outer).filter(({ source }) => Array.isArray(source))];
  }

  /** The sets of other ranges that a scan might take parameters from. */
  parameterSourcesOf(relid: Relids): Relids[] {
    const others = this.equivalences.flatMap((members) =>
      members.some((member) => this.relidsOf(member) === relid) ? members : [],
    );
    const named = [...this.movableTo(relid, ~relid).map(({ expression }) => expression), ...others].map(
      (each) => this.relidsOf(each) & ~relid,
    );
    return [...new Set(named)].filter((relids) => relids !== 0 && this.movableTo(relid, relids).length > 0);
  }

  /** have_relevant_joinclause, or have_join_order_restriction. */
  areRelated(a: Relids, b: Relids): boolean {
    const touchesBoth = (relids: Relids): boolean => (relids & a) !== 0 && (relids & b) !== 0;
    return (
      this.clauses.some(({ relids }) => touchesBoth(relids)) ||
      this.specialJoins.some(({ left, right }) => touchesBoth(left | right)) ||
      this.equivalences.some((members) => touchesBoth(members.reduce((all, member) => all | this.relidsOf(member), 0)))
    );
  }

  /** Whether another outer join, within the right side of `outer`, may set the relation's columns to NULL. */
  private isNullableWithin(relid: Relids, outer: SpecialJoinInfo): boolean {
    return this.specialJoins.some(
      (join) => join !== outer && isSubset(join.right, outer.right) && nullableOf(join) & relid,
    );
  }

  private newDomain(tree: JoinTree): JoinDomain {
    this.domains.push({ relids: this.relidsOf(tree), equivalences: [] });
    return this.domains.at(-1)!;
  }

  /** deconstruct_recurse: places the conditions of a join tree, and returns its joinlist. */
  private visit(tree: JoinTree, domain: JoinDomain): JoinList {
    const { from_collapse_limit, join_collapse_limit } = this.settings;
    if (tree.kind === "from") {
      const list = tree.items.reduce<JoinList>((before, item, at) => {
        const own = this.visit(item, domain);
        const fits = own.length === 1 || before.length + own.length + tree.items.length - at - 1 <= from_collapse_limit;
        return [...before, ...(fits ? own : [own])];
      }, []);
      this.distribute(tree.where, domain, this.relidsOf(tree));
      return list;
    }
    if (tree.kind !== "join") return [this.relidsOf(tree)];
    const { type } = tree;
    const inner = type === "Inner" || type === "Semi" ? domain : this.newDomain(tree.right);
    const lists = [
      this.visit(tree.left, type === "Full" ? this.newDomain(tree.left) : domain),
      this.visit(tree.right, inner),
    ];
    if (type === "Inner") this.distribute(tree.on, domain, this.relidsOf(tree));
    else this.addSpecial(tree, type, inner);
    const unflattened = lists.map((list) => (list.length === 1 ? list[0]! : list));
    if (type === "Full") return [unflattened];
    return lists.flat().length <= join_collapse_limit ? lists.flat() : unflattened;
  }

  /**
   * make_outerjoininfo: records an outer, semi or anti join. The conditions of its ON clause that name only the inner
   * side are pushed down to that side.
   */
  private addSpecial(node: JoinNode, type: SpecialJoinInfo["type"], inner: JoinDomain): void {
    const [whole, right] = [this.relidsOf(node.left), this.relidsOf(node.right)];
    const on = simplified(node.on);
    const lateral = rangesOf(node.right).flatMap(lateralColumnsOf);
    const named = [...on, ...lateral].reduce((all, each) => all | this.relidsOf(each), 0) & whole;
    const join = { type, left: type === "Full" || named === 0 ? whole : this.withLowerJoins(named, whole), right, on };
    const isJoinCondition = (each: Expression): boolean =>
      type === "Full" || (type !== "Semi" && (this.relidsOf(each) & whole) !== 0);
    for (const expression of on.filter(isJoinCondition))
      this.clauses.push({ expression, relids: join.left | right, of: join, source: expression });
    this.distribute(
      on.filter((each) => !isJoinCondition(each)),
      inner,
      type === "Semi" ? whole | right : right,
    );
    this.specialJoins.push(join);
  }

  /** A column that an outer join may set to NULL has its value only after that join. */
  private withLowerJoins(relids: Relids, scope: Relids): Relids {
    return this.specialJoins.reduceRight(
      (all, join) =>
        nullableOf(join) & all && isSubset(join.left | join.right, scope) ? all | join.left | join.right : all,
      relids,
    );
  }

  /**
   * distribute_qual_to_rels: a condition on a column that an outer join may set to NULL waits for that join. An
   * equality joins an equivalence class. Anything else is tested as soon as its relations are there.
   */
  private distribute(conditions: Expression[], domain: JoinDomain, scope: Relids): void {
    for (const expression of simplified(conditions)) {
      const named = this.relidsOf(expression);
      const relids = this.withLowerJoins(named, scope);
      const isDelayed = this.specialJoins.some(
        (join) => nullableOf(join) & named && isSubset(join.left | join.right, scope),
      );
      const hasOneRelation = (side: Expression): boolean => (this.relidsOf(side) & (this.relidsOf(side) - 1)) === 0;
      if (isDelayed) this.clauses.push({ expression, relids, source: expression });
      else if (named !== 0 && isEquality(expression) && expression.args.every(hasOneRelation))
        domain.equivalences = merge(domain.equivalences, expression);
      else this.add(expression, domain, expression);
    }
  }

  /** A condition that names no relation is tested with the first relation of its domain. */
  private add(expression: Expression, { relids }: JoinDomain, source: object): void {
    this.clauses.push({ expression, relids: this.relidsOf(expression) || relids & -relids, source });
  }

  /** reconsider_outer_join_clauses: where the outer key is a constant, only inner rows with that key can match. */
  private reconsiderOuterJoinClauses(): void {
    for (const { type, right, on } of this.specialJoins.toReversed()) {
      const domain = this.domains.find(({ relids }) => relids === right);
      for (const condition of domain && type !== "Full" ? on.filter(isEquality) : []) {
        const { args } = condition;
        const [inside, outside] = this.relidsOf(args[0]) & right ? args : [args[1], args[0]];
        const members = this.domains
          .flatMap(({ equivalences }) => equivalences)
          .find((each) => includes(each, outside));
        const value = members?.find((member) => this.isFixed(member));
        if (!value || this.relidsOf(outside) & right || !isSubset(this.relidsOf(inside), right)) continue;
        this.distribute([equality(inside, value)], domain!, right);
        this.clauses = this.clauses.filter(({ source }) => source !== condition);
      }
    }
  }

  /**
   * generate_base_implied_equalities: each member equals the constant if there is one, or else the previous member of
   * its relation.
   */
  private equalities(members: Expression[]): Expression[] {
    const value = members.find(isConstant) ?? members.find((member) => this.isFixed(member));
    return members.flatMap((member, at) => {
      const other =
        value ?? members.slice(0, at).findLast((earlier) => this.relidsOf(earlier) === this.relidsOf(member));
      if (!other || other === member) return [];
      return value && !isConstant(member) ? equality(member, value) : compare("=", other, member);
    });
  }
}

/** The relations whose columns the join may set to NULL. */
function nullableOf({ type, left, right }: SpecialJoinInfo): Relids {
  if (type === "Full") return left | right;
  return type === "Semi" ? 0 : right;
}

function equality(left: Expression, right: Expression): Expression {
  return { kind: "comparison", type: BOOL, operator: "=", args: [left, right] };
}

/** process_equivalence: adds an equality to the classes, and merges the two that it connects. */
function merge(classes: Expression[][], { args }: { args: Expression[] }): Expression[][] {
  const [first, second] = classes.filter((members) => args.some((arg) => includes(members, arg)));
  if (!first) return [...classes, args];
  const merged = unique([...first, ...(second ?? []), ...args]);
  return classes.filter((members) => members !== second).map((members) => (members === first ? merged : members));
}
