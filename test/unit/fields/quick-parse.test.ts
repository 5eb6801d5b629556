import { expect, test } from "vitest";
import * as z from "zod";
import { conform } from "../../../src/meta/conform.ts";
import { quickParse } from "../../../src/meta/quick-parse.ts";
import { describeMutations, mutated, mutationsOf } from "../../support/kinds/mutations.ts";
import { OTHER_SAMPLES } from "../../support/kinds/other-samples.ts";
import { SAMPLES } from "../../support/kinds/samples.ts";

const SYSTEM_METADATA = { uid: "1", creationTimestamp: "2030-01-01T00:00:00Z" };

/** Unlike plain JSON, this also shows a field that is there and undefined. */
function outcomeOf({ data, error }) {
  return JSON.stringify(error?.issues ?? { data }, (_, value) => (value === undefined ? "(undefined)" : value));
}

function expectAsZod(schema, value, message?) {
  expect(outcomeOf(quickParse(schema, value)), message).toBe(outcomeOf(schema.safeParse(value)));
}

test.each([...SAMPLES, ...OTHER_SAMPLES])("%s, and each slip in it, is parsed as zod does", (_, { kind, object }) => {
  const sent = conform(kind.shape, { ...object, metadata: { ...SYSTEM_METADATA, ...object.metadata } }).value;
  expect(quickParse(kind.schema, sent).error).toBeUndefined();
  const slips = new Map(mutationsOf(sent).map(({ path }) => [path.join(), path]));
  for (const path of slips.values()) {
    for (const value of [undefined, null, 1]) {
      expectAsZod(kind.schema, mutated(sent, [{ path, value }]), describeMutations([{ path, value }]));
    }
  }
});

const tree = z.object({
  get a() {
    return tree.optional();
  },
});
const FIELDS = [
  z.string(),
  z.string().min(2),
  z.email(),
  z.coerce.string(),
  z.number(),
  z.int(),
  z.boolean(),
  z.unknown(),
  z.undefined(),
  z.enum(["x"]),
  z.string().transform(() => undefined),
  z.array(z.number().default(1)),
  z.array(z.number()).max(1),
  z.record(z.string(), z.number()),
  z.object({ b: z.number().default(1), a: z.string().optional() }),
  z.looseObject({ b: z.number().optional(), a: z.string().optional() }),
  z.strictObject({ a: z.string() }),
  z.object({}).catchall(z.number()),
  z.object({ a: z.string() }).refine(() => false),
  z.object({ constructor: z.string().optional() }),
  tree,
];
const WRAPPERS = [
  (schema) => schema,
  (schema) => schema.optional(),
  (schema) => schema.exactOptional(),
  (schema) => schema.nullable(),
  (schema) => schema.default("x"),
  (schema) => schema.prefault({}),
  (schema) => schema.catch("x"),
];
const VALUES = [
  ...[undefined, null, "x", 1.5, Number.NaN, true, [], [1, undefined], {}, { a: { a: {} } }],
  ...[{ c: 1, a: "x", b: 2 }, { a: undefined }, JSON.parse('{ "__proto__": { "a": "x" } }')],
];

test("a field of any schema, however it is wrapped, is parsed as zod does", () => {
  const wrapped = FIELDS.flatMap((schema) =>
    WRAPPERS.flatMap((inner) => WRAPPERS.map((outer) => outer(inner(schema)))),
  );
  for (const [at, field] of wrapped.entries()) {
    const schema = z.object({ field });
    const objects = [{}, ...VALUES.map((value) => ({ field: value }))];
    const [quick, byZod] = [(value) => quickParse(schema, value), (value) => schema.safeParse(value)];
    expect(objects.map(quick).map(outcomeOf), `schema ${at}`).toEqual(objects.map(byZod).map(outcomeOf));
  }
});

test("the parts that a value shares with an earlier result are shared, and the others are checked", () => {
  const schema = z.object({ items: z.array(z.object({ port: z.number().default(80) })), status: z.object({}) });
  const known = schema.parse({ items: [{}], status: {} });
  const { data } = quickParse(schema, { ...known, items: [...known.items, {}] }, known);
  expect(data).toEqual({ items: [{ port: 80 }, { port: 80 }], status: {} });
  expect([data.items[0] === known.items[0], data.status === known.status]).toEqual([true, true]);
  // The same object in another place has another schema.
  expect(quickParse(schema, { items: known.status, status: known.status }, known).success).toBe(false);
});
