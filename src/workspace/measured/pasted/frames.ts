/** Takes a result of one column out of psql's aligned and wrapped formats, and out of the tables that imitate them. */

const RULE = /^[-+|:=\s─-╿]*$|^([-+─-╿]+\[ RECORD \d+ \]|\* Record \d+)[-+\s─-╿]*$/;
/** A row that shows the layout, and what stands to the left of its cells. Expanded display names the column on each. */
const LABELS: [row: RegExp, label: RegExp][] = [
  [/^([|│║] )?QUERY PLAN [|│║] +\S/, /^([|│║] )?(QUERY PLAN | {11})[|│║:;]/],
  [/^QUERY PLAN +[^\s|│║]/, /^(QUERY PLAN| {10})/],
];
const RIGHT_BAR = /[|│║]\s*$/;
const PART_OF_PLAN = /rows=|cost=|": /;
/** How a line of EXPLAIN's text or JSON starts, or what comes after them. */
const ROW_START =
  /^\s*(-> |[A-Z][\w/ -]*:( |$)| {2}(CTE|InitPlan|SubPlan) |Trigger | {3}"[A-Z]|"[^"]+": |\(\d+ rows?\)|$)/;
const ROW_END = /(loops=\d+|never executed)\)$/;
const WRAP_MARK = /^[.…]$/;

export function withoutFrames(lines: readonly string[]): string[] {
  const label = LABELS.find(([row]) => lines.some((line) => row.test(line)))?.[1] ?? /^[|│║]/;
  const rightBar = lines.some((line) => RIGHT_BAR.test(line) && /rows=|"Node Type"|Time: /.test(line)) ? RIGHT_BAR : "";
  const padded = lines.map((line) => (RULE.test(line) ? "" : line.replace(label, "").replace(rightBar, "")));
  const cells = padded.map((cell) => cell.trimEnd().replace(/[+↵]$/, "").trimEnd());
  const isOfPlan = (cell: string): boolean => PART_OF_PLAN.test(cell);
  const plan = cells.slice(cells.findIndex(isOfPlan), cells.findLastIndex(isOfPlan) + 1);
  const width = plan.reduce((most, cell) => Math.max(most, cell.length), 0);
  // Every border but 0 leaves a margin of one. EXPLAIN itself indents by even numbers.
  const margin = (cells.findLast((cell) => ROW_START.test(cell) && cell.includes(":"))?.search(/\S/) ?? 0) % 2;

  // psql ends a wrapped line with a mark, and repeats that in the next line's margin.
  const isMarked = (at: number): boolean =>
    margin > 0
      ? WRAP_MARK.test(cells[at]!.slice(-1)) && WRAP_MARK.test(cells[at + 1]?.[0] ?? "")
      : WRAP_MARK.test(padded[at]!.slice(-1)) && cells[at]!.length === width;
  // The old-ascii style has no marks. A wrapped line fills the column, but for the one or two spaces that it may end in.
  const isFull = (at: number): boolean => {
    const [cell, next = ""] = [cells[at]!, cells[at + 1]];
    return cell.length >= width - 2 && cell.length <= width && !ROW_END.test(cell) && !ROW_START.test(next);
  };
  const hasMarks = cells.some((_, at) => isMarked(at));
  const wraps = cells.map((_, at) => (hasMarks ? isMarked(at) : isFull(at)));
  const pieces = cells.map((cell, at) => {
    const start = wraps[at - 1] ? margin : 0;
    if (!wraps[at]) return `${cell.slice(start)}\n`;
    return hasMarks ? cell.slice(start, -1) : cell.padEnd(width).slice(start);
  });
  return pieces.join("").split("\n");
}
