/** The size of a heap or index tuple, as heaptuple.c, indextuple.c and heaptoast.c make it. */
import { unmarked } from "../../types/marked";
import type { DataType, Value } from "../../expression/expression";
import { payloadBytes, typeStorage } from "../../types/types";

export interface Datum {
  type: DataType;
  value: Value;
  /** PLAIN, MAIN or EXTERNAL, in lower case. Anything else is EXTENDED. */
  storage?: string;
}

export const LINE_POINTER_BYTES = 4;
/** Both are aligned, and without a bitmap of NULLs. */
export const HEAP_TUPLE_HEADER_BYTES = 24;
export const INDEX_TUPLE_HEADER_BYTES = 8;
const SHORT_VARLENA_BYTES = 126;
const TOAST_THRESHOLD_BYTES = 2032;
const MAX_TUPLE_BYTES = 8160;
export const TOAST_POINTER_BYTES = 18;
const INDEX_COMPRESSION_BYTES = 510;

export function align(bytes: number, to = 8): number {
  return Math.ceil(bytes / to) * to;
}

interface Stored {
  bytes: number;
  alignBytes: number;
}

function stored({ type, value }: Datum): Stored {
  if (value === null) return { bytes: 0, alignBytes: 1 };
  const { lengthBytes, alignBytes } = typeStorage(type);
  if (lengthBytes > 0) return { bytes: lengthBytes, alignBytes };
  const payload = payloadBytes(type, value);
  return payload <= SHORT_VARLENA_BYTES ? { bytes: 1 + payload, alignBytes: 1 } : { bytes: 4 + payload, alignBytes };
}

function dataBytes(fields: readonly Stored[]): number {
  return fields.reduce((offset, { bytes, alignBytes }) => align(offset, alignBytes) + bytes, 0);
}

const PGLZ_MATCH_BYTES = 273;
const PGLZ_TAG_BYTES = 3 + 1 / 8;

/** pglz on text that repeats itself, which is what generators write. Other text is taken to be incompressible. */
function compressed(datum: Datum, plain: Stored): Stored {
  if (typeof datum.value !== "string" || datum.storage === "plain" || datum.storage === "external") return plain;
  const text = unmarked(datum.value);
  const period = text.indexOf(text.slice(0, 32), 1);
  if (period < 0 || !text.startsWith(text.slice(period))) return plain;
  const bytes = 8 + Math.ceil(period * 1.125 + Math.ceil((plain.bytes - period) / PGLZ_MATCH_BYTES) * PGLZ_TAG_BYTES);
  return bytes <= 0.75 * plain.bytes ? { bytes, alignBytes: plain.alignBytes } : plain;
}

export interface HeapTuple {
  bytes: number;
  /** What each attribute takes in the heap page. */
  fieldBytes: number[];
  /** What each takes in the TOAST table, if it was moved there. */
  outOfLineBytes: (number | undefined)[];
}

/** TOAST acts on a row beyond its threshold, and then goes on until the row is down to `targetBytes`. */
export function heapTuple(row: readonly Datum[], targetBytes = TOAST_THRESHOLD_BYTES): HeapTuple {
  const headerBytes = align(row.some(({ value }) => value === null) ? 23 + Math.ceil(row.length / 8) : 23);
  const fields = row.map(stored);
  const outOfLineBytes: (number | undefined)[] = [];
  const exceeds = (limit: number): boolean => headerBytes + dataBytes(fields) > limit;
  const largestFirst = (main: boolean, limit: number, shrink: (at: number) => void): void => {
    for (const at of [...fields.keys()].sort((a, b) => fields[b]!.bytes - fields[a]!.bytes)) {
      const { type, storage } = row[at]!;
      const yields = typeStorage(type).lengthBytes < 0 && storage !== "plain" && (storage === "main") === main;
      if (yields && exceeds(limit) && fields[at]!.bytes > align(TOAST_POINTER_BYTES)) shrink(at);
    }
  };
  const compress = (at: number): void => void (fields[at] = compressed(row[at]!, fields[at]!));
  const moveOut = (at: number): void => {
    outOfLineBytes[at] = fields[at]!.bytes - (fields[at]!.alignBytes === 1 ? 1 : 4);
    fields[at] = { bytes: TOAST_POINTER_BYTES, alignBytes: 1 };
  };
  if (exceeds(TOAST_THRESHOLD_BYTES)) {
    largestFirst(false, targetBytes, (at) => {
      compress(at);
      if (headerBytes + fields[at]!.bytes > targetBytes) moveOut(at);
    });
    largestFirst(false, targetBytes, moveOut);
    largestFirst(true, targetBytes, compress);
    largestFirst(true, MAX_TUPLE_BYTES, moveOut);
  }
  return {
    bytes: align(headerBytes + dataBytes(fields)),
    fieldBytes: fields.map(({ bytes }) => bytes),
    outOfLineBytes,
  };
}

export function indexTupleBytes(row: readonly Datum[]): number {
  const fields = row.map((datum) => {
    const plain = stored(datum);
    return plain.bytes > INDEX_COMPRESSION_BYTES ? compressed(datum, plain) : plain;
  });
  return align((row.some(({ value }) => value === null) ? 16 : INDEX_TUPLE_HEADER_BYTES) + dataBytes(fields));
}
