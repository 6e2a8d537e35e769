export interface Place {
  line: number;
  column: number;
}

/** Finds the line and column (both from 1) of an offset. */
export function placeFinder(text: string): (offset: number) => Place {
  const starts = [text.startsWith("\ufeff") ? 1 : 0];
  for (const { index, 0: ending } of text.matchAll(/\r\n?|\n/g)) starts.push(index + ending.length);
  return (offset) => {
    let low = 0;
    for (let high = starts.length; high - low > 1;) {
      const middle = (low + high) >>> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: offset - starts[low]! + 1 };
  };
}
