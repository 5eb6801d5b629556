import { utf8Bytes } from "./bytes.ts";
import { RecentMap } from "./recent-map.ts";

/** Parsed JSON whose fields are not known yet. */
export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Equality as JSON sees it: key order does not count, and an undefined field is an absent one. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => jsonEqual(item, b[index]));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  for (const key in a) if (!jsonEqual(a[key], ownField(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** JSON with sorted keys, so that equal values have equal text. */
export function canonicalJson(value: unknown): string {
  // A replacer would do, but V8 would call it for every value.
  return JSON.stringify(withSortedKeys(value));
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isJsonObject(value)) return value;
  if (typeof value.toJSON === "function") return withSortedKeys(value.toJSON());
  const sorted: JsonObject = {};
  for (const key of Object.keys(value).sort()) setField(sorted, key, withSortedKeys(value[key]));
  return sorted;
}

export function jsonBytes(value: unknown): number {
  return utf8Bytes(JSON.stringify(value));
}

/** Reads a field that a user named, so that "constructor" finds nothing. */
export function ownField<Value>(record: Readonly<Record<string, Value>> | undefined, key: string): Value | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Indexes and watches read the same few paths on every change, and V8 must hash a new string before it can use it as a key. */
const splitPaths = new RecentMap<string[]>(256, 16_384);

/** The steps of a dotted path. */
export function keysOf(path: string): readonly string[] {
  let keys = splitPaths.get(path);
  if (!keys) {
    keys = path.split(".");
    splitPaths.set(path, keys, path.length);
  }
  return keys;
}

/** Reads a dotted path such as `spec.replicas`. */
export function valueAt(root: unknown, path: string): unknown {
  let value = root;
  for (const key of keysOf(path)) value = isJsonObject(value) ? ownField(value, key) : undefined;
  return value;
}

/** A copy of `root` with the value at a dotted path replaced. */
export function withValueAt(root: unknown, path: string, value: unknown): JsonObject {
  const [key = "", ...rest] = path.split(".");
  const parent = isJsonObject(root) ? root : {};
  return { ...parent, [key]: rest.length === 0 ? value : withValueAt(ownField(parent, key), rest.join("."), value) };
}

/** Assigning to `__proto__` would set the prototype instead of a field. */
export function setField(object: JsonObject, key: string, value: unknown): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item));
}
