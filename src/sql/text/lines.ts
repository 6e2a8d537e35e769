/** Maps offsets in a script to lines and columns, for messages. */
import { END_OF_DATA } from "./copy-data";

export interface Place {
  line: number;
  column: number;
}

const LINE_END = new RegExp(String.raw`(\r\n?|\n)(?:${END_OF_DATA})?`, "g");

/** Finds the line and column (both from 1) of an offset. The rows that were left out of a COPY count as lines. */
export function placeFinder(text: string): (offset: number) => Place {
  const starts = [text.startsWith("\ufeff") ? 1 : 0];
  const lines = [1];
  for (const { index, 1: ending, 2: rowsLeftOut = 0 } of text.matchAll(LINE_END)) {
    starts.push(index + ending!.length);
    lines.push(lines.at(-1)! + 1 + Number(rowsLeftOut));
  }
  return (offset) => {
    let low = 0;
    for (let high = starts.length; high - low > 1;) {
      const middle = (low + high) >>> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return { line: lines[low]!, column: offset - starts[low]! + 1 };
  };
}
