/** The type of ctid, as in tid.c. A value is one number, which sorts by block and then by line pointer. */
import type { DataType, TypeFamily } from "../value";

export const TID: DataType = { name: "tid" };

/** An OffsetNumber has 16 bits. */
const OFFSETS = 2 ** 16;

export function tidOf(block: number, offset: number): number {
  return block * OFFSETS + offset;
}

function readTid(text: string): number | undefined {
  const [, block, offset] = /^\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(text.trim()) ?? [];
  return Number(offset) < OFFSETS ? tidOf(Number(block), Number(offset)) : undefined;
}

function formatTid(tid: number): string {
  return `(${Math.floor(tid / OFFSETS)},${tid % OFFSETS})`;
}

export const TID_TYPES: TypeFamily = {
  tid: { category: "other", lengthBytes: 6, alignBytes: 2, read: readTid, print: (tid) => formatTid(Number(tid)) },
};

export function blockOfTid(tid: number): number {
  return Math.floor(tid / tidOf(1, 0));
}
