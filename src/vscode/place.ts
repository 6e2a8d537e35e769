/** The place in a document that a report or the side panel is about: a cursor or a selection. */
import type { Selected } from "../programs/selection";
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

/** One way to hand the worker the query at a place: which texts to read, and where in them the query is. */
export interface Reading extends Attempt {
  /** Whether the last source is the selection, rather than the document. */
  selected: boolean;
  /** The other documents that supply the schema. */
  borrowed: string[];
}

/** The ways to read a place, best first. Other documents come last, to supply a table that this one lacks. */
export function readings(document: Source, place: Place | Selected, others: Source[]): Reading[] {
  if ("reason" in place) return [{ sources: [], unreadable: place.reason, selected: true, borrowed: [] }];
  const own = "sql" in place ? [ofSelection(document.name, place.before, place.sql)] : inSql(document, place);
  if (others.length === 0) return own;
  const borrowed = others.map(({ name }) => name);
  return [...own, ...own.map((reading) => ({ ...reading, sources: [...others, ...reading.sources], borrowed }))];
}

function inSql(document: Source, { start, end }: Place): Reading[] {
  const { name, text } = document;
  const atCursor = { sources: [document], offset: start, selected: false, borrowed: [] };
  // A selected word is no query: the user means the statement around it.
  return start === end ? [atCursor] : [ofSelection(name, text.slice(0, start), text.slice(start, end)), atCursor];
}

function ofSelection(name: string, before: string, text: string): Reading {
  const sources = [
    { name, text: before },
    { name: `the selection in ${name}`, text },
  ];
  return { sources, selected: true, borrowed: [] };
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
