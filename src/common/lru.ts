/** Sets an entry in a map of bounded size, which forgets the entry that was set longest ago. */
export function keep<K, V>(map: Map<K, V>, key: K, value: V, limit: number): Map<K, V> {
  map.delete(key);
  if (map.size >= limit) map.delete(map.keys().next().value!);
  return map.set(key, value);
}
