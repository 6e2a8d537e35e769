/**
 * The hash by which PostgreSQL routes a row to a hash partition: compute_partition_hash_value() in partbounds.c, over
 * hash_bytes_extended() in hashfn.c (Jenkins' lookup3), on a little-endian machine. Omitted: enums, whose hash is that
 * of an OID, and numerics. Their text is hashed, which only renumbers the partitions.
 */
import { unmarked } from "../../types/marked";
import { keyOfValue } from "../../types/values";
import type { DataType, Value } from "../../expression/expression";
import { typeCategory } from "../../types/types";
import { countWork } from "../../common/work";

const SEED = [0x7a5b2236, 0x7996dcfd] as const;
const COMBINING_CONSTANT = 0x49a0f4dd15e5a8e3n;
/** From 1970, where our dates begin, to 2000, where PostgreSQL's do. */
const EPOCH_DAYS = 10_957;

export function rowHash(types: readonly DataType[], values: readonly Value[]): bigint {
  return values.reduce<bigint>((hash, value, at) => {
    if (value === null) return hash;
    const own = lookup3(bytesOf(types[at]!, value));
    return BigInt.asUintN(64, hash ^ (own + COMBINING_CONSTANT + (hash << 54n) + (hash >> 7n)));
  }, 0n);
}

function bytesOf(type: DataType, value: NonNullable<Value>): ArrayLike<number> {
  switch (typeCategory(type)) {
    case "integer":
    case "boolean":
      return folded(typeof value === "bigint" ? value : Number(value));
    case "date":
      return folded(Number(value) - EPOCH_DAYS);
    case "timestamp":
      return folded(Number(value) - EPOCH_DAYS * 86_400e6);
    case "uuid":
      return Array.from(String(value).matchAll(/[\da-f]{2}/g), ([pair]) => parseInt(pair, 16));
    default:
      return new TextEncoder().encode(unmarked(keyOfValue(value)));
  }
}

/** The halves of an int8 are folded so that it hashes as an equal int4 does. */
function folded(integer: number | bigint): number[] {
  const [high, low] =
    typeof integer === "bigint"
      ? [Number(integer >> 32n), Number(integer & 0xffffffffn)]
      : [Math.floor(integer / 2 ** 32), integer];
  const word = low ^ (integer < 0 ? ~high : high);
  return [0, 8, 16, 24].map((shift) => (word >>> shift) & 0xff);
}

const rotated = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

const MIX_ROTATIONS = [4, 6, 8, 16, 19, 4];
const FINAL_ROTATIONS = [14, 11, 25, 16, 4, 14, 24];
const HASH_WORK = 60;

function lookup3(bytes: ArrayLike<number>): bigint {
  countWork(HASH_WORK + bytes.length);
  const start = 0x9e3779b9 + bytes.length + 3923095;
  const state = [(start + SEED[0]) | 0, (start + SEED[1]) | 0, start | 0];
  mix(state);
  const whole = bytes.length - (bytes.length % 12);
  for (let at = 0; at < bytes.length; at++) {
    // In the last, short block, the third word's lowest byte stays free.
    const place = (at % 12) + Number(at >= whole + 8);
    state[place >> 2] = (state[place >> 2]! + (bytes[at]! << (8 * (place % 4)))) | 0;
    if (at % 12 === 11) mix(state);
  }
  for (let round = 0; round < FINAL_ROTATIONS.length; round++) {
    const word = (round + 2) % 3;
    const last = state[(round + 1) % 3]!;
    state[word] = ((state[word]! ^ last) - rotated(last, FINAL_ROTATIONS[round]!)) | 0;
  }
  return (BigInt(state[1]! >>> 0) << 32n) | BigInt(state[2]! >>> 0);
}

function mix(state: number[]): void {
  for (let round = 0; round < MIX_ROTATIONS.length; round++) {
    const last = (round + 2) % 3;
    state[round % 3] = (state[round % 3]! - state[last]!) ^ rotated(state[last]!, MIX_ROTATIONS[round]!);
    state[last] = (state[last]! + state[(round + 1) % 3]!) | 0;
  }
}
