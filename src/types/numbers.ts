/** PostgreSQL's rounding and printing of numbers. All are doubles here, so a bigint or numeric keeps 15 digits. */

/** A float rounds ties to even. */
export function roundHalfEven(value: number): number {
  const rounded = Math.round(value);
  return (rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded) + 0;
}

/** A numeric rounds ties away from zero. */
export function roundHalfAway(value: number, scale = 0): number {
  return atScale(value, scale, Math.round);
}

export function truncate(value: number, scale = 0): number {
  return atScale(value, scale, Math.trunc);
}

function atScale(value: number, scale: number, toInteger: (value: number) => number): number {
  const factor = 10 ** Math.abs(scale);
  const scaled = Math.abs(scale < 0 ? value / factor : value * factor);
  if (!(scaled < Number.MAX_SAFE_INTEGER)) return value;
  const whole = Math.sign(value) * toInteger(decimal(scaled));
  return (scale < 0 ? whole * factor : whole / factor) + 0;
}

/** Undoes binary noise in what numeric computes exactly, so that 7 * 0.01 equals 0.07. */
export function decimal(value: number): number {
  if (Math.abs(value) > 1e7) return value;
  const short = Math.round(value * 1e8) / 1e8;
  return Math.abs(short - value) <= Math.abs(value) * 1e-13 ? short + 0 : value;
}

export function finite(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}

/** Never with an exponent. */
export function formatDecimal(value: number, scale?: number): string {
  const text = scale === undefined || scale < 0 ? String(value) : value.toFixed(Math.min(scale, 100));
  const [, sign = "", whole = "", fraction = "", exponent] = /^(-?)(\d)\.?(\d*)e(.+)$/.exec(text) ?? [];
  if (exponent === undefined) return text;
  const power = Number(exponent);
  return power < 0
    ? `${sign}0.${"0".repeat(-power - 1)}${whole}${fraction}`
    : sign + whole + fraction.padEnd(power, "0");
}

/** The fewest digits that read back as the same float. */
export function formatFloat(value: number, single: boolean): string {
  if (!Number.isFinite(value)) return String(value);
  const shortest = single ? shortestSingle(value) : value;
  const magnitude = Math.abs(shortest);
  if (magnitude === 0 || (magnitude >= 1e-4 && magnitude < (single ? 1e6 : 1e15))) return String(shortest);
  return shortest.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
}

function shortestSingle(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
  return Number(value.toPrecision(9));
}

const INTEGER_LIMITS = new Map([
  ["int2", 2 ** 15 - 1],
  ["int4", 2 ** 31 - 1],
]);

export function greatestInteger(typeName: string): number {
  return INTEGER_LIMITS.get(typeName) ?? 2 ** 63;
}
