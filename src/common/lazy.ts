/** Lazy values and memoisation. With them, only the parts of a table that a query needs are worked out, and only once. */

export function lazy<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => (result ??= { value: compute() }).value;
}

export function memoize<A, T>(
  compute: (argument: A) => T,
  keyOf: (argument: A) => unknown = (same) => same,
): (argument: A) => T {
  const results = new Map<unknown, T>();
  return (argument) => {
    const key = keyOf(argument);
    if (!results.has(key)) results.set(key, compute(argument));
    return results.get(key) as T;
  };
}

/** Remembers only the latest result. */
export function memoizeLast<T>(compute: (at: number) => T): (at: number) => T {
  let [lastAt, result] = [NaN, undefined as T];
  return (at) => {
    if (at !== lastAt) result = compute(at);
    lastAt = at;
    return result;
  };
}

/**
 * A result that is cached on the object that it was computed from, as eval_cost is on a RestrictInfo. It is not
 * enumerable, so a copy made with a spread, which may differ, starts without it.
 */
export class CachedField<Owner extends object, T> {
  private readonly key = Symbol();

  get(owner: Owner): T | undefined {
    return (owner as Record<symbol, T | undefined>)[this.key];
  }

  set(owner: Owner, value: T): void {
    Object.defineProperty(owner, this.key, { value, configurable: true });
  }
}
