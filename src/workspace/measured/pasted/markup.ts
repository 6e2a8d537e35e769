/** Takes a result of one column out of psql's formats for documents, and out of a client's Markdown table. */

const ENTITIES: Partial<Record<string, string>> = { nbsp: " ", lt: "<", gt: ">", quot: '"', amp: "&" };
const LATEX_WORDS: Partial<Record<string, string>> = { less: "<", greater: ">", bar: "|", backslash: "\\" };

/** How to know each, and how to get its cells, one line to a row. */
const MARKUPS: [sign: RegExp, cells: (text: string) => string][] = [
  [
    /<td align="left">/,
    (text) => withoutEntities(text.replace(/<th>QUERY PLAN<\/th>|^ +(?=<t)/gm, "").replace(/<[^<>]*>/g, "")),
  ],
  [
    /^\\begin\{(tabular|longtable)\}/m,
    (text) =>
      text
        .replace(/^\\raggedright\{(.*)\} \\tabularnewline$/gm, "$1")
        .replace(/^QUERY PLAN & | \\\\$|^\\noindent /gm, "")
        .replace(
          /\\text(less|greater|bar|backslash)\{\}|\\([~^])\{\}|\\([#$%&_{}])|\\\\/g,
          (_, ...groups: string[]) => {
            const [word = "", accent, character] = groups;
            return LATEX_WORDS[word] ?? accent ?? character ?? "\n";
          },
        ),
  ],
  [/^\|====$/m, (text) => text.replace(/^(<l\|QUERY PLAN <l)?\||^\.{4}$/gm, "").replaceAll("\\|", "|")],
  [/^\.TS$/m, (text) => text.replace(/^QUERY PLAN\t|^(\.[A-Z].*|c .*\.)$/gm, "").replaceAll("\\(rs", "\\")],
  [/^\| ?:-+ ?\|$/m, (text) => withoutEntities(text.replace(/<br\/?>/g, "\n").replace(/\\([|()[\]*_])/g, "$1"))],
];

export function withoutMarkup(text: string): string {
  return MARKUPS.find(([sign]) => sign.test(text))?.[1](text) ?? text;
}

function withoutEntities(text: string): string {
  return text.replace(/&(nbsp|lt|gt|quot|amp);/g, (_, name: string) => ENTITIES[name]!);
}
