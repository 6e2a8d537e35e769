/** Describing a table is cheap because each part is worked out when first asked for, and only once. */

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
