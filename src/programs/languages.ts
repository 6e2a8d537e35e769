/** How each language writes a string, in the node types of its tree-sitter grammar. */
import type { Node } from "@vscode/tree-sitter-wasm";
import { CSHARP, doubled, GO, JAVA, JAVASCRIPT, PYTHON, RUBY, RUBY_PLAIN, RUST, type Escapes } from "./escapes";

export interface Language {
  grammar: string;
  /** Matches the names of its files. */
  files: RegExp;
  literals: string[];
  /** The lengths of a literal's quotes, with any prefix, and how the text between them is read. */
  syntaxOf: (literal: Node) => { opening: number; closing: number; escapes?: Escapes };
}

const TYPESCRIPT: Language = {
  grammar: "typescript",
  files: /\.[cm]?ts$/,
  literals: ["string", "template_string"],
  syntaxOf: (literal) => ({
    opening: 1,
    closing: 1,
    escapes: tagOf(literal) === "String.raw" ? undefined : JAVASCRIPT,
  }),
};

const TSX = { ...TYPESCRIPT, grammar: "tsx", files: /\.([cm]?js|[jt]sx)$/ };

/** By the editor's language identifiers. */
export const LANGUAGES: Partial<Record<string, Language>> = {
  typescript: TYPESCRIPT,
  typescriptreact: TSX,
  javascript: TSX,
  javascriptreact: TSX,
  python: {
    grammar: "python",
    files: /\.py$/,
    literals: ["string"],
    syntaxOf(literal) {
      const opening = literal.firstChild!.text;
      const escapes = /r/i.test(opening) ? undefined : PYTHON;
      return {
        opening: opening.length,
        closing: opening.replace(/^\w*/, "").length,
        escapes: /[ft]/i.test(opening) ? doubled("{}", escapes) : escapes,
      };
    },
  },
  go: {
    grammar: "go",
    files: /\.go$/,
    literals: ["interpreted_string_literal", "raw_string_literal"],
    syntaxOf: ({ type }) => ({ opening: 1, closing: 1, escapes: type === "raw_string_literal" ? undefined : GO }),
  },
  java: {
    grammar: "java",
    files: /\.java$/,
    literals: ["string_literal"],
    // A text block's indentation stays, which matters only to a SQL literal that spans lines.
    syntaxOf({ text }) {
      const quotes = text.startsWith('"""') ? 3 : 1;
      return { opening: quotes, closing: quotes, escapes: JAVA };
    },
  },
  rust: {
    grammar: "rust",
    files: /\.rs$/,
    literals: ["string_literal", "raw_string_literal"],
    syntaxOf({ text }) {
      const [opening = "", raw, hashes = ""] = /^[bc]?(r(#*))?"/.exec(text) ?? [];
      return { opening: opening.length, closing: 1 + hashes.length, escapes: raw === undefined ? RUST : undefined };
    },
  },
  csharp: {
    grammar: "c-sharp",
    files: /\.cs$/,
    literals: ["string_literal", "verbatim_string_literal", "raw_string_literal", "interpolated_string_expression"],
    syntaxOf({ text }) {
      const [opening = "", prefix = "", quotes = ""] = /^([$@]*)((?<!@\$?)"{3,}|")/.exec(text) ?? [];
      const own = prefix.includes("@") ? doubled('"') : CSHARP;
      const escapes = prefix.includes("$") ? doubled("{}", own) : own;
      return { opening: opening.length, closing: quotes.length, escapes: quotes.length > 1 ? undefined : escapes };
    },
  },
  ruby: {
    grammar: "ruby",
    files: /\.rb$/,
    literals: ["string", "heredoc_body"],
    syntaxOf(literal) {
      const [opening, closing] = [literal.firstChild!.text, literal.lastChild!.text];
      if (literal.type === "string")
        return {
          opening: opening.length,
          closing: closing.length,
          escapes: /^('|%q)/.test(opening) ? RUBY_PLAIN : RUBY,
        };
      return { opening: 0, closing: closing.length, escapes: placeOf(literal).text.includes("'") ? undefined : RUBY };
    },
  },
};

export function languageOf(fileName: string): Language | undefined {
  return Object.values(LANGUAGES).find((language) => language!.files.test(fileName));
}

/** Where a literal stands in its expression. A heredoc's text comes on the lines after that. */
export function placeOf(literal: Node): Node {
  return literal.type === "heredoc_body" ? counterpart(literal, "heredoc_beginning") : literal;
}

/** The other half of a heredoc. The two come in the same order. */
export function counterpart(half: Node, type: string): Node {
  const { rootNode } = half.tree;
  return (
    descendantsOf(rootNode, [type])[descendantsOf(rootNode, [half.type]).findIndex(({ id }) => id === half.id)] ?? half
  );
}

/** `sql` in sql`SELECT …`. */
export function tagOf({ type, parent }: Node): string | undefined {
  const isTagged = type === "template_string" && parent?.type === "call_expression";
  return isTagged ? parent.childForFieldName("function")?.text : undefined;
}

export function childrenOf(node: Node): Node[] {
  return node.namedChildren.filter(
    (child): child is Node => child !== null && !/comment$|^interpolation_brace$/.test(child.type),
  );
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
  const isSum = node.type.startsWith("binary") && operatorOf(node) === "+";
  return isSum || /^(concatenated_string|chained_string|parenthesized_expression)$/.test(node.type)
    ? childrenOf(node)
    : undefined;
}

export function isInterpolation({ type }: Node): boolean {
  return type === "template_substitution" || type === "interpolation";
}
