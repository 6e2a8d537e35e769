/** Parses programs with tree-sitter. The library and each grammar are loaded when they are first needed. */
import path from "node:path";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import type { Language } from "./languages";

export class Parsers {
  private library?: Promise<typeof TreeSitter>;
  private readonly parsers = new Map<string, Promise<TreeSitter.Parser>>();

  /** `folder` holds the WebAssembly files. */
  constructor(private readonly folder: string) {}

  /** The tree lasts only while `use` runs. */
  async withTree<Result>(text: string, { grammar }: Language, use: (root: TreeSitter.Node) => Result): Promise<Result> {
    if (!this.parsers.has(grammar)) this.parsers.set(grammar, this.load(grammar));
    const tree = (await this.parsers.get(grammar)!).parse(text)!;
    try {
      return use(tree.rootNode);
    } finally {
      tree.delete();
    }
  }

  private async load(grammar: string): Promise<TreeSitter.Parser> {
    this.library ??= import("@vscode/tree-sitter-wasm").then(async ({ default: library }) => {
      await library.Parser.init({ locateFile: (name: string) => path.join(this.folder, name) });
      return library;
    });
    const { Language, Parser } = await this.library;
    return new Parser().setLanguage(await Language.load(path.join(this.folder, `tree-sitter-${grammar}.wasm`)));
  }
}
