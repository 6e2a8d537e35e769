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
