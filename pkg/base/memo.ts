/**
 * Returns what the cache holds for a key, and makes it first if there is none. A promise is stored as soon as it is
 * made, so callers share the work in flight. A rejected one stays too, so such a cache should serve only one run.
 */
export function memo<Key, Value extends object>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}
