/** Made-up hashes and uuids, which have the width of real ones and sort in a given order. */
import { countWork } from "../../common/work";
import { mix } from "../../common/random";

const EXACT_DIGITS = 12;
/** A pattern is as likely to occur in an MD5 as in real ones. Longer text repeats only its second half, so it is not taken to compress. */
const RANDOM_DIGITS = 32;
const TEXT_WORK = 20;
const TRIPLES = Array.from({ length: 0x1000 }, (_, bits) => bits.toString(16).padStart(3, "0"));

/** Hexadecimal text that sorts as `fraction`, in [0, 1), does. */
export function hexAt(fraction: number, digits: number): string {
  countWork(TEXT_WORK + digits / 16);
  const leading = Math.floor(fraction * 16 ** EXACT_DIGITS);
  const head = hexOf(Math.floor(leading / 2 ** 24)) + hexOf(leading % 2 ** 24);
  let text = head;
  while (text.length < Math.min(digits, RANDOM_DIGITS)) text += hexOf(mix(text.length, leading) >>> 8);
  return text.padEnd(digits, text.slice(RANDOM_DIGITS / 2)).slice(0, digits);
}

/** Six digits. Number's own toString takes ten times as long. */
function hexOf(bits: number): string {
  return TRIPLES[bits >>> 12]! + TRIPLES[bits & 0xfff]!;
}

const UUID_FORM = Array.from("00000000-0000-0000-0000-000000000000", (character) => character.charCodeAt(0));
const DIGIT_CODES = Array.from("0123456789abcdef", (digit) => digit.charCodeAt(0));
const DIGIT_PLACES = UUID_FORM.flatMap((code, place) => (code === DIGIT_CODES[0] ? place : []));

/** The digits of `hexAt`. Text that is made from codes is quicker to compare than text that is joined from pieces. */
export function uuidAt(fraction: number): string {
  countWork(TEXT_WORK);
  const leading = Math.floor(fraction * 16 ** EXACT_DIGITS);
  const codes = UUID_FORM.slice();
  const put = (first: number, bits: number): void => {
    for (let at = first, shift = 20; shift >= 0 && at < 32; at++, shift -= 4)
      codes[DIGIT_PLACES[at]!] = DIGIT_CODES[(bits >>> shift) & 0xf]!;
  };
  put(0, Math.floor(leading / 2 ** 24));
  put(6, leading % 2 ** 24);
  for (let at = EXACT_DIGITS; at < RANDOM_DIGITS; at += 6) put(at, mix(at, leading) >>> 8);
  return String.fromCharCode(...codes);
}
