/** Values that have the size and the order of hashes and uuids, without being anyone's real ones. */
import { countWork } from "../../sql/work";
import { mix } from "./random";

const EXACT_DIGITS = 12;
const TEXT_WORK = 20;
const TRIPLES = Array.from({ length: 0x1000 }, (_, bits) => bits.toString(16).padStart(3, "0"));

/** Hexadecimal text that sorts as `fraction`, in [0, 1), does. */
export function hexAt(fraction: number, digits: number): string {
  countWork(TEXT_WORK + digits / 16);
  const leading = Math.floor(fraction * 16 ** EXACT_DIGITS);
  const head = hexOf(Math.floor(leading / 2 ** 24)) + hexOf(leading % 2 ** 24);
  return digits <= EXACT_DIGITS ? head.slice(0, digits) : head.padEnd(digits, hexOf(mix(digits, leading) >>> 8));
}

/** Six digits. Number's own toString takes ten times as long. */
function hexOf(bits: number): string {
  return TRIPLES[bits >>> 12]! + TRIPLES[bits & 0xfff]!;
}

export function uuidAt(fraction: number): string {
  const hex = hexAt(fraction, 32);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}
