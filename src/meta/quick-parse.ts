import * as z from "zod";
import { $ZodCheck } from "zod/v4/core";
import { isJsonObject, type JsonObject } from "./json.ts";

// workerd forbids the code generation that makes zod fast, so zod runs the schema of every field that an object could
// have, and most of a Pod's are absent. This walks only the fields that are there. It takes objects, lists, defaults and
// unchecked scalars, and leaves every other schema, and the wording of every fault, to zod.

/** Throws `LeftToZod` unless the value passes. `known` is what the same schema once returned. */
type Parser = (value: unknown, known: unknown) => unknown;

class LeftToZod {}

const parsers = new WeakMap<z.core.$ZodType, Parser>();

/**
 * What `schema.safeParse` returns. `known` is an earlier result of the same schema: the parts that `value` shares with it
 * are not parsed again, and are shared with the result too.
 */
export function quickParse<T>(schema: z.ZodType<T>, value: unknown, known?: unknown): z.ZodSafeParseResult<T> {
  try {
    // The tests hold each parser to the schema that it was made from.
    return { success: true, data: parserOf(schema)(value, known) as T };
  } catch (error) {
    if (error instanceof LeftToZod) return schema.safeParse(value);
    throw error;
  }
}

function parserOf(schema: z.core.$ZodType): Parser {
  let parser = parsers.get(schema);
  if (!parser) {
    const isChecked = schema instanceof $ZodCheck || (schema._zod.def.checks?.length ?? 0) > 0;
    parser = (isChecked ? undefined : ownParserOf(schema)) ?? zodParserOf(schema);
    parsers.set(schema, parser);
  }
  return parser;
}

function zodParserOf(schema: z.core.$ZodType): Parser {
  return (value, known) => {
    if (known !== undefined && value === known) return value;
    const result = z.safeParse(schema, value);
    return result.success ? result.data : leaveToZod();
  };
}

function ownParserOf(schema: z.core.$ZodType): Parser | undefined {
  if (schema instanceof z.ZodString) return (value) => (typeof value === "string" ? value : leaveToZod());
  if (schema instanceof z.ZodNumber) return (value) => (Number.isFinite(value) ? value : leaveToZod());
  if (schema instanceof z.ZodBoolean) return (value) => (typeof value === "boolean" ? value : leaveToZod());
  if (schema instanceof z.ZodObject) return objectParserOf(schema);
  if (schema instanceof z.ZodArray) return listParserOf(parserOf(schema.element));
  if (schema instanceof z.ZodPrefault) {
    const parse = parserOf(schema.unwrap());
    return (value, known) => parse(value === undefined ? schema.def.defaultValue : value, known);
  }
  if (schema instanceof z.ZodDefault) {
    const parse = parserOf(schema.unwrap());
    return (value, known) => {
      const parsed = value === undefined ? undefined : parse(value, known);
      return parsed === undefined ? schema.def.defaultValue : parsed;
    };
  }
  if (schema instanceof z.ZodOptional && mayBeLeftOut(schema)) {
    const parse = parserOf(schema.unwrap());
    return (value, known) => (value === undefined ? undefined : parse(value, known));
  }
  return undefined;
}

function listParserOf(parse: Parser): Parser {
  return (value, known) => {
    if (!Array.isArray(value)) return leaveToZod();
    if (value === known) return value;
    const knownItems = Array.isArray(known) ? known : [];
    const items: unknown[] = [];
    for (let index = 0; index < value.length; index++) items.push(parse(value[index], knownItems[index]));
    return items;
  };
}

interface Field {
  name: string;
  place: number;
  schema: z.core.$ZodType;
  /** Made when the field is first met, which also ends the descent into a recursive schema. */
  parse: Parser | undefined;
}

function objectParserOf({ shape, def: { catchall } }: z.ZodObject): Parser | undefined {
  if (catchall && !(catchall instanceof z.ZodUnknown && !catchall.def.checks?.length)) return undefined;
  // zod would read such a field from the prototype.
  if (Object.keys(shape).some((name) => name in Object.prototype)) return undefined;
  const fields = Object.entries(shape).map(
    ([name, schema], place): Field => ({ name, place, schema, parse: undefined }),
  );
  const optional = new Map(fields.map((field) => [field.name, mayBeLeftOut(field.schema) ? field : null]));
  const always = fields.filter(({ schema }) => !mayBeLeftOut(schema));

  return (value, known) => {
    if (!isJsonObject(value)) return leaveToZod();
    if (value === known) return value;
    const wanted = always.slice();
    const unlisted: string[] = [];
    for (const name in value) {
      const field = optional.get(name);
      if (field) insertInPlace(wanted, field);
      else if (field === undefined && catchall && name !== "__proto__") unlisted.push(name);
    }
    const knownFields = isJsonObject(known) ? known : undefined;
    const result: JsonObject = {};
    for (const field of wanted) {
      const item = value[field.name];
      field.parse ??= parserOf(field.schema);
      const parsed = field.parse(item, typeof item === "object" ? knownFields?.[field.name] : undefined);
      if (item === undefined && !(field.name in value) && !isDefaulted(field.schema, parsed)) leaveToZod();
      result[field.name] = parsed;
    }
    for (const name of unlisted) result[name] = value[name];
    return result;
  };
}

/** A result has its fields in the order of the schema. */
function insertInPlace(fields: Field[], field: Field): void {
  const at = fields.findLastIndex(({ place }) => place < field.place) + 1;
  if (at === fields.length) fields.push(field);
  else fields.splice(at, 0, field);
}

function mayBeLeftOut({ _zod: { optin, optout } }: z.core.$ZodType): boolean {
  return optin === "optional" && optout === "optional";
}

function isDefaulted(schema: z.core.$ZodType, parsed: unknown): boolean {
  return parsed !== undefined && schema._zod.optin === "defaulted";
}

function leaveToZod(): never {
  throw new LeftToZod();
}
