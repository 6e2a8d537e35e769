/** The least and the most that a figure may be, or a factor by which it may be off. */
export interface Interval {
  low: number;
  high: number;
}

/** A fact that the source leaves open, and how to supply it. */
export interface Unknown {
  /** Completes "It is not known …". */
  fact: string;
  remedy: string;
}

/** How far a count may be off for want of one fact. */
export interface Uncertainty {
  unknown: Unknown;
  factor: Interval;
}

/** Whether to allow for a fact being unknown. Allowing for one at a time shows which matters most. */
export type IsOpen = (unknown: Unknown) => boolean;

export const EXACT: Interval = { low: 1, high: 1 };
/** A factor on a count of 0 applies to this many, so that a count which may be higher has something to grow from. */
export const LEAST_COUNT = 0.5;
/** 19 times in 20, a normal variable is within this many standard deviations of its mean. */
export const DEVIATIONS = 2;

export function exactly(value: number): Interval {
  return { low: value, high: value };
}

export function within(factor: number): Interval {
  return { low: 1 / factor, high: factor };
}

/** Zero times infinity is zero. */
export function times(...factors: Interval[]): Interval {
  return factors.reduce((a, b) => ({ low: a.low * b.low || 0, high: a.high * b.high || 0 }), EXACT);
}

/** Independent errors are seldom all at their worst, so their logarithms add as standard deviations do. */
export function combined(...factors: Interval[]): Interval {
  return {
    low: Math.exp(-Math.hypot(...factors.map(({ low }) => Math.log(Math.min(1, low))))),
    high: Math.exp(Math.hypot(...factors.map(({ high }) => Math.log(Math.max(1, high))))),
  };
}

export function inverse({ low, high }: Interval): Interval {
  return { low: 1 / high, high: 1 / low };
}

export function plus(a: Interval, b: Interval): Interval {
  return { low: a.low + b.low, high: a.high + b.high };
}

export function least(a: Interval, b: Interval): Interval {
  return { low: Math.min(a.low, b.low), high: Math.min(a.high, b.high) };
}

export function hull(a: Interval, b: Interval): Interval {
  return { low: Math.min(a.low, b.low), high: Math.max(a.high, b.high) };
}

export function scaled(count: number, factor: Interval): Interval {
  if (count > 0) return times(exactly(count), factor);
  return { low: 0, high: factor.high > 1 ? LEAST_COUNT * factor.high : 0 };
}

/** The factor that takes a count to these bounds. */
export function relativeTo(count: number, bounds: Interval): Interval {
  if (count > 0) return { low: bounds.low / count, high: bounds.high / count };
  return { low: 1, high: Math.max(1, bounds.high / LEAST_COUNT) };
}

/** The factor by which chance may have moved a Poisson count. The square root of such a count varies by a half. */
export function poisson(count: number): Interval {
  const [root, margin] = [Math.sqrt(count), DEVIATIONS / 2];
  return relativeTo(count, { low: Math.max(0, root - margin) ** 2, high: (Math.sqrt(count + 1) + margin) ** 2 - 1 });
}

export function productOf(uncertainties: readonly Uncertainty[], isOpen: IsOpen): Interval {
  return combined(...uncertainties.filter(({ unknown }) => isOpen(unknown)).map(({ factor }) => factor));
}
