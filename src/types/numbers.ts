/** PostgreSQL's ways to round, on doubles. Adding 0 to a result turns JavaScript's -0 into 0. */

/** A float rounds ties to even, like rint(). */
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
  const whole = Math.sign(value) * toInteger(withoutBinaryError(scaled));
  return (scale < 0 ? whole * factor : whole / factor) + 0;
}

/** Up to here a double has room for eight decimal places, within its 15 digits. */
const SHORT_DECIMAL_LIMIT = 1e7;

/** Removes the error of binary arithmetic from what numeric computes exactly, so that 7 * 0.01 equals 0.07. */
export function withoutBinaryError(value: number): number {
  if (Math.abs(value) > SHORT_DECIMAL_LIMIT) return value;
  const short = Math.round(value * 1e8) / 1e8;
  return Math.abs(short - value) <= Math.abs(value) * 1e-13 ? short + 0 : value;
}

/** NULL stands for the error that PostgreSQL raises on overflow and on division by zero. */
export function finite(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}
