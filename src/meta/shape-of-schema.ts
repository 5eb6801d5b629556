import * as z from "zod";
// As a value, `z.core` would bring all of zod into the bundle, its 60 locales too.
import { $ZodString, $ZodType } from "zod/v4/core";
import { builtInType } from "./facts/index.ts";
import { objectMetaSchema } from "./object.ts";
import type { Field, ObjectShape, Shape } from "./shape.ts";

/** What a schema's `.meta()` may say about its shape. */
const traitsSchema = z.object({
  description: z.string().optional(),
  listType: z.enum(["atomic", "set", "map"]).optional(),
  mapKeys: z.array(z.string()).optional(),
  atomic: z.boolean().optional(),
  format: z.enum(["duration", "date-time"]).optional().catch(undefined),
  /** One of Kubernetes' own types, such as `core.v1.PodTemplateSpec`, to use instead of what the schema lists. */
  builtInType: z.string().optional(),
});
type Traits = z.infer<typeof traitsSchema>;

/** The shape of a kind that is declared with zod. Fields that the schema does not list at its top level are pruned. */
export function shapeOfSchema(schema: z.ZodType): ObjectShape {
  const shape = shapeOf(schema, {}, new Set());
  if (shape.type !== "object") throw new Error("a kind's schema must describe an object");
  return withObjectFields({ ...shape, preserveUnknownFields: false });
}

/** Adds the fields that every Kubernetes object has. */
export function withObjectFields(shape: ObjectShape): ObjectShape {
  const text: Field = { shape: { type: "string" } };
  const metadata: Field = { shape: builtInType("meta.v1.ObjectMeta") };
  return { ...shape, fields: { ...shape.fields, apiVersion: text, kind: text, metadata } };
}

function shapeOf(schema: z.core.$ZodType, outer: Traits, enclosing: ReadonlySet<unknown>): Shape {
  const traits = { ...traitsSchema.parse(z.globalRegistry.get(schema) ?? {}), ...outer };
  const { description, listType, mapKeys, atomic, format } = traits;
  if (traits.builtInType) return builtInType(traits.builtInType);
  // A recursive schema is left open from where it repeats.
  if (enclosing.has(schema)) return { type: "any", description };
  const within = new Set([...enclosing, schema]);
  const inner = (part: z.core.$ZodType, passed: Traits = {}): Shape => shapeOf(part, passed, within);

  if (schema instanceof z.ZodNullable) return { ...inner(schema.unwrap(), traits), nullable: true };
  const wrapped = unwrap(schema);
  if (wrapped) return inner(wrapped, traits);
  if (schema instanceof z.ZodArray)
    return { type: "list", items: inner(schema.element), listType, mapKeys, description };
  if (schema instanceof z.ZodRecord) return { type: "map", values: inner(schema.valueType), atomic, description };
  if (schema === objectMetaSchema) return builtInType("meta.v1.ObjectMeta");
  if (!(schema instanceof z.ZodObject)) return { type: scalarTypeOf(schema), description, format };

  const fields = Object.entries<z.core.$ZodType>(schema.shape).map(([name, field]): [string, Field] => [
    name,
    {
      shape: inner(field),
      required: field._zod.optin === undefined,
      default: field instanceof z.ZodDefault ? field.def.defaultValue : undefined,
    },
  ]);
  const { catchall } = schema.def;
  const preserveUnknownFields = catchall !== undefined && !(catchall instanceof z.ZodNever);
  return { type: "object", fields: Object.fromEntries(fields), atomic, preserveUnknownFields, description };
}

/** The schema that decides which input a wrapper takes. */
function unwrap(schema: z.core.$ZodType): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodPipe) return schema.in;
  if (schema instanceof z.ZodLazy) return schema._zod.innerType;
  const { def } = schema._zod;
  return "innerType" in def && def.innerType instanceof $ZodType ? def.innerType : undefined;
}

function scalarTypeOf(schema: z.core.$ZodType): "string" | "integer" | "number" | "boolean" | "intOrString" | "any" {
  if (schema instanceof $ZodString) return "string";
  if (schema instanceof z.ZodBoolean) return "boolean";
  if (schema instanceof z.ZodNumber) return schema.format?.includes("int") ? "integer" : "number";
  const types = new Set<string>(
    schema instanceof z.ZodUnion
      ? schema.options.map(scalarTypeOf)
      : [...(schema._zod.values ?? [])].map((value) => typeof value),
  );
  if (types.size === 1 && types.has("string")) return "string";
  return types.size === 2 && types.has("string") && types.has("integer") ? "intOrString" : "any";
}
