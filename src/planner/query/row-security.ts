/** The conditions that policies add to a scan: get_row_security_policies in rowsecurity.c, and check_enable_rls in rls.c. */
import type { Policy, RelationName } from "../../sql/syntax";
import type { Namespace, ParseState } from "./names";
import type { Expression } from "../../expression/expression";
import { Unsupported } from "../../common/unsupported";
import { memoize } from "../../common/lazy";
import { junction } from "../../expression/logic";
import { bindCondition } from "./terms";
import { constant } from "../../expression/nodes";
import { BOOL } from "../../types/types";
import { statedRole } from "./session-calls";
import { unique } from "../../expression/lists";
import { simplified } from "../simplify";
import type { Role, RowSecurity } from "../../schema/catalog";
import { PlannerGlobal } from "../planner-global";

/** `names` are the table's columns, under its own name. */
export function policyConditions(table: RelationName, names: Namespace, pstate: ParseState): Expression[] {
  const { glob, writes, expanding } = pstate;
  const security = glob.context.catalog.rowSecurity(table);
  const role = security && boundRole(security, table.name, pstate);
  if (!security || !role) return [];
  const key = `policy on ${table.name}`;
  if (expanding.includes(key))
    throw new Unsupported(`infinite recursion detected in policy for relation "${table.name}"`);
  const inPolicy = { ...pstate, levels: [names], ctes: [], writes: undefined, expanding: [...expanding, key] };
  const isWritten = writes && (writes.table ?? table.name) === table.name;
  const sets = [...(isWritten ? [writes.command] : []), "select"].map((command) =>
    security.policies.filter((policy) => appliesTo(policy, command, role)).sort((a, b) => (a.name < b.name ? -1 : 1)),
  );
  const bound = memoize(({ using }: Policy) => junction("and", bindCondition("POLICY", using!, inPolicy)));
  const conditions = sets.flatMap((policies) => {
    const permissive = policies.filter((policy) => policy.permissive).reverse();
    if (permissive.length === 0) return [constant(BOOL, false)];
    return [...policies.filter((policy) => !policy.permissive).map(bound), junction("or", permissive.map(bound))];
  });
  glob.assumptions.add(describe(table.name, role, [...new Set(sets.flat())], !statedRole(glob) && !pstate.owner));
  return unique(simplified(conditions));
}

function appliesTo({ command, roles, using }: Policy, wanted: string, { memberOf }: Role): boolean {
  const isFor = roles.some((role) => role === "public" || memberOf.has(role));
  return using !== undefined && (command === "all" || command === wanted) && isFor;
}

/** Undefined if the role that runs the query is exempt. */
function boundRole(security: RowSecurity, table: string, { glob, owner }: ParseState): Role | undefined {
  const { catalog } = glob.context;
  const name = owner ? (owner.name ?? security.owner) : statedRole(glob);
  if (name === undefined && !owner) return assumedRole(security, table, glob);
  // A view or a function whose owner is not known is taken to have the table's.
  const role = catalog.role(name ?? "public");
  const isOwner = name === undefined || role.memberOf.has(security.owner ?? "");
  return role.bypassesPolicies || (isOwner && !security.forced) ? undefined : role;
}

/**
 * Where no role is stated, it is the one that the most policies for reading name. The first table decides for the whole
 * statement. A table that such a role could not read at all must be meant for its owner.
 */
function assumedRole({ policies }: RowSecurity, table: string, glob: PlannerGlobal): Role | undefined {
  const { catalog } = glob.context;
  const readable = (role: Role): number =>
    policies.filter((each) => each.permissive && appliesTo(each, "select", role)).length;
  const roles = [...new Set(policies.flatMap((policy) => policy.roles))].map((name) => catalog.role(name));
  const [best] = roles.filter((role) => !role.bypassesPolicies).sort((a, b) => readable(b) - readable(a));
  const role = [glob.role, best].find((each) => each && readable(each) > 0);
  if (!role) glob.assumptions.add(`No policy lets any role read ${table}, so the query is predicted for its owner.`);
  if (role?.name !== "public") glob.role ??= role;
  return role;
}

function describe(table: string, { name }: Role, policies: readonly Policy[], isAssumed: boolean): string {
  const who = name === "public" ? "a role that is not its owner" : `the role ${name}`;
  const remedy = isAssumed ? " SET ROLE above the query chooses another." : "";
  if (!policies.some(({ permissive }) => permissive)) return `No policy on ${table} lets ${who} see any row.${remedy}`;
  return `For ${who}, row-level security on ${table} adds ${policies.map((policy) => `"${policy.name}"`).join(", ")}.${remedy}`;
}
