/** The place in a document that a report or the side panel is about: a cursor or a selection. */
import type { Attempt, Source } from "./worker/protocol";

export interface Place {
  start: number;
  end: number;
}

export interface Edit {
  rangeOffset: number;
  rangeLength: number;
  text: string;
}

export interface Reading extends Attempt {
  /** Whether the last source is the selection, rather than the document. */
  selected: boolean;
  /** The other documents that supply the schema. */
  borrowed: string[];
}

/** The ways to read a place, best first. Other documents come last, to supply a table that this one lacks. */
export function readings(document: Source, isSql: boolean, place: Place, others: Source[]): Reading[] {
  const own = ownReadings(document, isSql, place);
  if (others.length === 0) return own;
  const borrowed = others.map(({ name }) => name);
  return [...own, ...own.map((reading) => ({ ...reading, sources: [...others, ...reading.sources], borrowed }))];
}

function ownReadings(document: Source, isSql: boolean, { start, end }: Place): Reading[] {
  const { name, text } = document;
  const selection = { name: `the selection in ${name}`, text: text.slice(start, end) };
  const ofSelection = (...sources: Source[]): Reading => ({ sources, selected: true, borrowed: [] });
  if (!isSql) return [ofSelection({ ...selection, text: unquote(selection.text) })];
  const atCursor = { sources: [document], offset: start, selected: false, borrowed: [] };
  // A selected word is no query: the user means the statement around it.
  return start === end ? [atCursor] : [ofSelection({ name, text: text.slice(0, start) }, selection), atCursor];
}

/** A string literal is easily selected together with its quotes. */
function unquote(text: string): string {
  return /^("""|'''|["'`])(.*)\1$/s.exec(text.trim())?.[2] ?? text;
}

/** Where a place is after an edit. Text typed at the edges of a selection stays outside it. */
export function afterEdit({ start, end }: Place, { rangeOffset, rangeLength, text }: Edit): Place {
  const editEnd = rangeOffset + rangeLength;
  const growth = text.length - rangeLength;
  const newStart = editEnd <= start ? start + growth : Math.min(start, rangeOffset);
  if (start === end) return { start: newStart, end: newStart };
  const newEnd = rangeOffset >= end ? end : Math.max(end, editEnd) + growth;
  return { start: newStart, end: newEnd };
}

/** The statement that a cursor is in, or beside. */
export function statementAt(text: string, spans: readonly Place[], offset: number): Place | undefined {
  const inside = spans.find(({ start, end }) => start <= offset && offset <= end);
  return inside ?? spans.findLast((span) => isBeside(text, span, offset));
}

/** In the indentation before a statement, or in the semicolon, spaces and comment after it. */
function isBeside(text: string, { start, end }: Place, offset: number): boolean {
  return offset < start
    ? /^[ \t]*$/.test(text.slice(offset, start))
    : /^;?[ \t]*(-(-.*)?)?$/.test(text.slice(end, offset));
}
