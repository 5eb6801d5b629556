import { SCALARS } from "./facts/scalars.ts";
import { type FieldError, shortened } from "./field-error.ts";
import { isJsonObject, type JsonObject, setField } from "./json.ts";
import { LIMITS } from "./limits.ts";
import type { Field, ListShape, MapShape, ObjectShape, Shape } from "./shape.ts";
import { StatusError } from "./status.ts";

export interface Conformed {
  value: JsonObject;
  /** The paths of the fields that were pruned, such as `spec.containers[0].imagee`. */
  unknownFields: string[];
}

/** Values of the wrong type. It names their fields and types, and never a value, which may be a secret. */
export class ShapeError extends StatusError {
  readonly errors: readonly FieldError[];

  constructor(errors: readonly FieldError[]) {
    const causes = errors.map(({ reason, field, detail = "" }) => ({ reason, field, message: detail }));
    super("BadRequest", causes.map(({ field, message }) => `${field || "the object"}: ${message}`).join("; "), {
      causes,
    });
    this.errors = errors;
  }
}

/**
 * A copy of `value` without unknown fields and nulls, and for Kubernetes' own types as a round trip through Go would
 * leave it. Parts that the shape leaves open are shared, not copied. A `partial` value is an apply configuration:
 * what it says and what it leaves out both matter, so it is only checked and pruned. What `value` shares with `known`,
 * which has been conformed already, is shared with the copy too.
 */
export function conform(
  shape: ObjectShape,
  value: unknown,
  { partial = false, known }: { partial?: boolean; known?: JsonObject } = {},
): Conformed {
  const walk: Walk = { partial, path: [], errors: [], unknownFields: [] };
  const result = conformObject(shape, value, walk, known);
  if (!result || walk.errors.length > 0) throw new ShapeError(walk.errors);
  return { value: result, unknownFields: walk.unknownFields };
}

interface Walk {
  partial: boolean;
  path: (string | number)[];
  errors: FieldError[];
  unknownFields: string[];
}

/** `inGo` says that the value sits in one of Kubernetes' own types, where a null item is a zero one. */
function conformAt(
  key: string | number,
  shape: Shape,
  value: unknown,
  inGo: boolean,
  walk: Walk,
  known?: unknown,
): unknown {
  if (shape.type === "string" && typeof value === "string") return value;
  if (value === known && value !== null) return value;
  if (value === null && (shape.nullable || walk.partial)) return null;
  if (shape.typeCheckedLater && !walk.partial && !isContainerFor(shape, value)) return value;
  walk.path.push(key);
  const result = conformValue(shape, value === null && inGo ? zeroOf(shape) : value, inGo, walk, known);
  walk.path.pop();
  return result;
}

function isContainerFor({ type }: Shape, value: unknown): boolean {
  return type === "list" ? Array.isArray(value) : (type === "object" || type === "map") && isJsonObject(value);
}

function conformValue(shape: Shape, value: unknown, inGo: boolean, walk: Walk, known: unknown): unknown {
  if (shape.type === "object") return conformObject(shape, value, walk, isJsonObject(known) ? known : undefined);
  if (shape.type === "list") return conformList(shape, value, inGo, walk, Array.isArray(known) ? known : []);
  if (shape.type === "map") return conformMap(shape, value, inGo, walk);
  const { canonical, expected } = SCALARS[shape.type];
  const result = canonical(value);
  if (result === undefined) return mismatch(expected, value, walk);
  return walk.partial ? value : result;
}

function conformObject(shape: ObjectShape, value: unknown, walk: Walk, known?: JsonObject): JsonObject | undefined {
  if (!isJsonObject(value)) return mismatch("an object", value, walk);
  const { fields, implied } = layoutOf(shape);
  const result: JsonObject = {};
  for (const key of Object.keys(value)) {
    const item = value[key];
    const field = fields.get(key);
    if (item === undefined) continue;
    if (!field) {
      if (shape.preserveUnknownFields) setField(result, key, item);
      else if (walk.unknownFields.length < LIMITS.request.reportedFieldErrors) {
        walk.unknownFields.push(pathText([...walk.path, key]));
      }
    } else if (item !== null || field.shape.nullable || walk.partial) {
      const conformed = conformAt(key, field.shape, item, shape.name !== undefined, walk, known?.[key]);
      if (walk.partial || field.empty !== "omitted" || !isEmpty(conformed)) setField(result, key, conformed);
    }
  }
  if (!walk.partial) for (const [key, field] of implied) result[key] ??= conformAt(key, field.shape, null, true, walk);
  return result;
}

function conformList(
  { items }: ListShape,
  value: unknown,
  inGo: boolean,
  walk: Walk,
  known: unknown[],
): unknown[] | undefined {
  if (!Array.isArray(value)) return mismatch("a list", value, walk);
  return value.map((item, index) => conformAt(index, items, item ?? null, inGo, walk, known[index]));
}

function conformMap({ values }: MapShape, value: unknown, inGo: boolean, walk: Walk): JsonObject | undefined {
  if (!isJsonObject(value)) return mismatch("a map", value, walk);
  const keepsNull = inGo || values.nullable || walk.partial;
  const result: JsonObject = {};
  for (const key of Object.keys(value)) {
    const item = value[key];
    if (item === undefined || (item === null && !keepsNull)) continue;
    setField(result, key, conformAt(key, values, item, inGo, walk));
  }
  return result;
}

interface Layout {
  fields: Map<string, Field>;
  implied: [string, Field][];
}

const layouts = new WeakMap<ObjectShape, Layout>();

function layoutOf(shape: ObjectShape): Layout {
  let layout = layouts.get(shape);
  if (!layout) {
    const entries = Object.entries(shape.fields);
    layout = { fields: new Map(entries), implied: entries.filter(([, field]) => field.empty === "implied") };
    layouts.set(shape, layout);
  }
  return layout;
}

function zeroOf(shape: Shape): unknown {
  if (shape.type === "list") return [];
  return shape.type === "object" || shape.type === "map" ? {} : (SCALARS[shape.type].zero ?? null);
}

function isEmpty(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return !value;
  return (Array.isArray(value) ? value : Object.keys(value)).length === 0;
}

function mismatch(expected: string, value: unknown, { errors, path }: Walk): undefined {
  if (errors.length >= LIMITS.request.reportedFieldErrors) return;
  const found = value === null ? "null" : Array.isArray(value) ? "list" : typeof value;
  const hint = expected === SCALARS.string.expected && typeof value !== "object" ? " (put it in quotes)" : "";
  const detail = `must be ${expected}, and this ${found} is not${hint}`;
  errors.push({ reason: "FieldValueTypeInvalid", field: pathText(path), detail });
}

function pathText(path: readonly (string | number)[]): string {
  return path
    .map((key, at) => (typeof key === "number" ? `[${key}]` : `${at === 0 ? "" : "."}${shortened(key)}`))
    .join("");
}
