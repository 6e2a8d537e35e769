/** How each language writes a string, in the node types of its tree-sitter grammar. */
import type { Node } from "@vscode/tree-sitter-wasm";
import { GO, JAVA, JAVASCRIPT, PYTHON, withDoubledBraces, type Escapes } from "./escapes";

export interface Language {
  grammar: string;
  literals: string[];
  /** The lengths of a literal's quotes, with any prefix, and how the text between them is read. */
  syntaxOf: (literal: Node) => { opening: number; closing: number; escapes?: Escapes };
}

const TYPESCRIPT: Language = {
  grammar: "typescript",
  literals: ["string", "template_string"],
  syntaxOf: (literal) => ({
    opening: 1,
    closing: 1,
    escapes: tagOf(literal) === "String.raw" ? undefined : JAVASCRIPT,
  }),
};

const TSX = { ...TYPESCRIPT, grammar: "tsx" };

/** By the editor's language identifiers. */
export const LANGUAGES: Partial<Record<string, Language>> = {
  typescript: TYPESCRIPT,
  typescriptreact: TSX,
  javascript: TSX,
  javascriptreact: TSX,
  python: {
    grammar: "python",
    literals: ["string"],
    syntaxOf(literal) {
      const opening = literal.firstChild!.text;
      const escapes = /r/i.test(opening) ? undefined : PYTHON;
      return {
        opening: opening.length,
        closing: opening.replace(/^\w*/, "").length,
        escapes: /[ft]/i.test(opening) ? withDoubledBraces(escapes) : escapes,
      };
    },
  },
  go: {
    grammar: "go",
    literals: ["interpreted_string_literal", "raw_string_literal"],
    syntaxOf: ({ type }) => ({ opening: 1, closing: 1, escapes: type === "raw_string_literal" ? undefined : GO }),
  },
  java: {
    grammar: "java",
    literals: ["string_literal"],
    // A text block's indentation stays, which matters only to a SQL literal that spans lines.
    syntaxOf({ text }) {
      const quotes = text.startsWith('"""') ? 3 : 1;
      return { opening: quotes, closing: quotes, escapes: JAVA };
    },
  },
};

/** `sql` in sql`SELECT …`. */
export function tagOf({ type, parent }: Node): string | undefined {
  const isTagged = type === "template_string" && parent?.type === "call_expression";
  return isTagged ? parent.childForFieldName("function")?.text : undefined;
}

export function childrenOf(node: Node): Node[] {
  return node.namedChildren.filter((child): child is Node => child !== null && !child.type.endsWith("comment"));
}

export function descendantsOf(node: Node, types: string[]): Node[] {
  return node.descendantsOfType(types).filter((each) => each !== null);
}

export function operatorOf(node: Node): string | undefined {
  return node.childForFieldName("operator")?.text;
}

/** The operands of a concatenation, or the content of parentheses or of a type assertion. */
export function operandsOf(node: Node): Node[] | undefined {
  if (node.type === "as_expression" || node.type === "satisfies_expression") return childrenOf(node).slice(0, 1);
  const isSum = node.type.startsWith("binary_") && operatorOf(node) === "+";
  return isSum || /^(concatenated_string|parenthesized_expression)$/.test(node.type) ? childrenOf(node) : undefined;
}

export function isInterpolation({ type }: Node): boolean {
  return type === "template_substitution" || type === "interpolation";
}
