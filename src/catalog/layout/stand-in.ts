/** Values that have the size and the order of hashes and uuids, without being anyone's real ones. */
import { mix } from "./random";

const EXACT_DIGITS = 12;

/** Hexadecimal text that sorts as `fraction`, in [0, 1), does. */
export function hexAt(fraction: number, digits: number): string {
  const leading = Math.floor(fraction * 16 ** EXACT_DIGITS);
  const filler = mix(digits, leading).toString(16);
  return leading.toString(16).padStart(EXACT_DIGITS, "0").padEnd(digits, filler).slice(0, digits);
}

export function uuidAt(fraction: number): string {
  const hex = hexAt(fraction, 32);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}
