/**
 * Works out the value of a string expression in a program, from tree-sitter's syntax tree. Concatenations and constants
 * of the same file are followed. What is known only when the program runs is left as a hole.
 */
import type { Node } from "@vscode/tree-sitter-wasm";
import { Unreadable, unescaped, type Run } from "./escapes";
import {
  childrenOf,
  counterpart,
  placeOf,
  descendantsOf,
  isInterpolation,
  operandsOf,
  operatorOf,
  tagOf,
  type Language,
} from "./languages";

/** A hole is filled when the program runs. A tag such as `sql` binds it as a parameter, and does not paste it in. */
export type Piece = Run | { kind: "hole"; code: string; isBound: boolean };

/**
 * The most constants that are followed. Each may use the one before twice, so the text could otherwise grow
 * exponentially.
 */
const MAX_CONSTANTS = 100;
const NAMES = ["identifier", "constant"];
const DECLARATION =
  /^(variable_declarator|assignment|const_spec|var_spec|short_var_declaration|const_item|static_item|let_declaration)$/;
/** The syntax nodes in which a name is only read, and not assigned. */
const READS =
  /^(template_substitution|interpolation|binary\w*|arguments?|argument_list|token_tree|export_specifier|return_statement)$/;
const CONDITIONAL = /^(ternary_expression|conditional_expression|boolean_operator|binary_expression)$/;
const LIST = /^(array|list|tuple|arguments?|argument_list|token_tree|literal_element|literal_value|composite_literal)$/;
/** Functions and methods whose result, and not their operand, is the query. */
const REWRITES =
  /(^|\.)(format\w*|[FS]?printf|sprintf|write(ln)?|g?sub|replace\w*|concat|append\w*|push\w*|join|QueryBuilder::new|WriteString|StringBu\w+|substitute)$/i;

/** `follow` hears of each name whose constant is taken in. */
export function piecesOf(expression: Node, language: Language, follow?: (name: string) => void): Piece[] {
  let constants = 0;
  const pieces = (node: Node, isBound: boolean): Piece[] => {
    if (node.hasError) throw new Unreadable("the code around the string has a syntax error");
    const operands = operandsOf(node);
    if (operands) return operands.flatMap((operand) => pieces(operand, isBound));
    if (node.type === "heredoc_beginning") return ofLiteral(counterpart(node, "heredoc_body"));
    if (language.literals.includes(node.type)) return ofLiteral(node);
    const value = constants++ < MAX_CONSTANTS ? constantValue(node) : undefined;
    // A bound string is a value, not SQL. A fragment made by the same tag is SQL.
    const fragment = value?.lastChild && tagOf(value.lastChild) !== undefined ? value.lastChild : undefined;
    const source = isBound ? fragment : value;
    const known = source ? pieces(source, false) : [];
    if (source) follow?.(node.text);
    if (!source && /^\d+$/.test((value ?? node).text)) known.push(numberIn(value ?? node));
    return known.some(({ kind }) => kind === "text")
      ? known.map((piece) => (piece.kind === "text" ? { ...piece, start: node.startIndex } : piece))
      : [{ kind: "hole", code: node.text, isBound }];
  };
  const ofLiteral = (literal: Node): Piece[] => {
    const { opening, closing, escapes } = language.syntaxOf(literal);
    const { startIndex, endIndex, text } = literal;
    const runs = (from: number, to: number): Run[] =>
      unescaped(text.slice(from - startIndex, to - startIndex), from, escapes);
    const isBound = ![undefined, "String.raw"].includes(tagOf(literal));
    const found: Piece[] = [];
    let done = startIndex + opening;
    for (const hole of childrenOf(literal).filter(isInterpolation)) {
      const [code, ...format] = childrenOf(hole);
      const isPlain = code && format.length === 0 && !operandsOf(code);
      const unknown: Piece = { kind: "hole", code: (code ?? hole).text, isBound };
      found.push(...runs(done, hole.startIndex), ...(isPlain ? pieces(code, isBound) : [unknown]));
      done = hole.endIndex;
    }
    return [...found, ...runs(done, endIndex - closing)];
  };
  return pieces(expression, false);
}

function numberIn({ text, startIndex }: Node): Run {
  return { kind: "text", text, start: startIndex };
}

/** The value of a name that the file assigns once, and otherwise only reads. */
function constantValue(name: Node): Node | undefined {
  if (!NAMES.includes(name.type)) return undefined;
  const [only, ...others] = descendantsOf(name.tree.rootNode, NAMES).filter(
    ({ text, parent }) => text === name.text && !READS.test(parent!.type),
  );
  const declaration = only && others.length === 0 ? outsideList(only).parent : undefined;
  if (!declaration || !DECLARATION.test(declaration.type) || targetOf(declaration) !== name.text) return undefined;
  const value =
    declaration.childForFieldName("value") ?? declaration.childForFieldName("right") ?? childrenOf(declaration)[1];
  return (value?.type === "expression_list" ? value.firstNamedChild : value) ?? undefined;
}

/** Go puts each side of an assignment in a list. */
function outsideList(node: Node): Node {
  return node.parent?.type === "expression_list" ? node.parent : node;
}

function targetOf(assignment: Node): string | undefined {
  return ["name", "left", "pattern"].map((field) => assignment.childForFieldName(field)).find(Boolean)?.text;
}

/** The whole concatenation that a literal is part of. */
export function wholeOf(literal: Node): Node {
  let whole = placeOf(literal);
  while (whole.parent && operandsOf(whole.parent)) whole = whole.parent;
  return whole;
}

/** Throws Unreadable if the program goes on to change the string. */
export function checkFinished(whole: Node): void {
  const step = nextStep(tagOf(whole) === undefined ? whole : whole.parent!);
  if (step)
    throw new Unreadable(
      `the string is only part of the query, which line ${step.startPosition.row + 1} goes on to build`,
    );
}

/** Whether the string is a constant that the file passes to no call, and so only builds others from. */
export function isFragment(whole: Node, followed: ReadonlySet<string>): boolean {
  const { parent } = outsideList(tagOf(whole) === undefined ? whole : whole.parent!);
  const name = parent && DECLARATION.test(parent.type) ? targetOf(parent) : undefined;
  const isPassed = (use: Node): boolean => use.text === name && /^(argument|token_tree)/.test(use.parent!.type);
  return name !== undefined && followed.has(name) && !descendantsOf(whole.tree.rootNode, NAMES).some(isPassed);
}

/**
 * The node at which the program goes on to change this value, if it does: a `+=`, a call of format() or a join of a
 * list.
 */
function nextStep(value: Node): Node | undefined {
  const { parent } = outsideList(value);
  if (!parent) return undefined;
  if (/^(%|\+=|<<)$/.test(operatorOf(parent) ?? "") || isRewritingCall(parent)) return parent;
  if (operandsOf(parent)) return operatorOf(parent) === "+" ? parent : nextStep(parent);
  if (CONDITIONAL.test(parent.type)) return nextStep(parent);
  if (LIST.test(parent.type)) {
    let user = parent;
    while (user.parent && LIST.test(user.type)) user = user.parent;
    // A list in a variable is taken for one of lines, unless the file joins nothing.
    const isLines = /^(array|list|literal_element)$/.test(parent.type) && DECLARATION.test(outsideList(user).type);
    return isRewritingCall(user) || (isLines && /\bjoin\(/i.test(value.tree.rootNode.text)) ? user : undefined;
  }
  const target = /^assignment/.test(parent.type) || DECLARATION.test(parent.type) ? targetOf(parent) : undefined;
  return target === undefined ? undefined : laterChange(parent, target);
}

/** A call of such a function, or the access to such a method. */
function isRewritingCall(node: Node): boolean {
  const name = ["function", "property", "attribute", "name", "type", "macro", "method"]
    .map((field) => node.childForFieldName(field))
    .find(Boolean);
  return !DECLARATION.test(node.type) && REWRITES.test(name?.text ?? "");
}

/** `q += …` or `q = q + …`, in the function that made the assignment. */
function laterChange(assignment: Node, target: string): Node | undefined {
  let scope = assignment;
  while (scope.parent && !/function|method(_de|$)|func_literal/.test(scope.type)) scope = scope.parent;
  const types = [
    "augmented_assignment_expression",
    "augmented_assignment",
    "assignment_expression",
    "assignment_statement",
    "assignment",
    "operator_assignment",
    "compound_assignment_expr",
    "binary",
  ];
  return descendantsOf(scope, types).find((each) => {
    if (each.startIndex < assignment.endIndex || targetOf(each) !== target) return false;
    const right = each.childForFieldName("right");
    const names = right ? descendantsOf(right, ["identifier", "attribute", "member_expression"]) : [];
    return /^(\+=|<<)$/.test(operatorOf(each) ?? "") || names.some(({ text }) => text === target);
  });
}
