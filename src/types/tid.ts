/** A tid is held as one number, which sorts by block and then by line pointer. */
import type { DataType } from "../expression/expression";

export const TID: DataType = { name: "tid" };

/** An OffsetNumber has 16 bits. */
const OFFSETS = 2 ** 16;

export function tidOf(block: number, offset: number): number {
  return block * OFFSETS + offset;
}

export function readTid(text: string): number | undefined {
  const [, block, offset] = /^\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(text) ?? [];
  return Number(offset) < OFFSETS ? tidOf(Number(block), Number(offset)) : undefined;
}

export function formatTid(tid: number): string {
  return `(${Math.floor(tid / OFFSETS)},${tid % OFFSETS})`;
}
