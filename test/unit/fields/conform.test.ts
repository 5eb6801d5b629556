import { expect, test } from "vitest";
import * as z from "zod";
import { conform } from "../../../src/meta/conform.ts";
import { canonicalQuantity } from "../../../src/meta/facts/canonical-quantity.ts";
import { builtInShape } from "../../../src/meta/facts/index.ts";
import { objectSchema } from "../../../src/meta/object.ts";
import { shapeOfSchema } from "../../../src/meta/shape-of-schema.ts";

const pod = builtInShape("v1", "Pod");

test("an object comes out as Go's types would leave it", () => {
  const sent = {
    metadata: { creationTimestamp: "2026-01-02T01:00:00.5+01:00", labels: { empty: null }, annotations: {} },
    spec: {
      hostNetwork: false,
      enableServiceLinks: false,
      nodeName: null,
      containers: [
        { args: [], readinessProbe: { tcpSocket: {} } },
        { name: "b", resources: { limits: { cpu: 0.5 } } },
      ],
    },
  };
  expect(conform(pod, sent).value).toEqual({
    metadata: { creationTimestamp: "2026-01-02T00:00:00Z", labels: { empty: "" } },
    spec: {
      enableServiceLinks: false,
      containers: [
        { name: "", resources: {}, readinessProbe: { tcpSocket: { port: 0 } } },
        { name: "b", resources: { limits: { cpu: "500m" } } },
      ],
    },
    status: {},
  });
});

test("a partial object keeps what it says, and gains nothing", () => {
  const sent = { spec: { hostNetwork: false, nodeName: null, containers: [{ args: [] }] } };
  expect(conform(pod, sent, { partial: true }).value).toEqual(sent);
});

test("unknown fields are pruned and named, whatever they are called", () => {
  const sent = '{"constructor":1,"spec":{"containers":[{"__proto__":{}}],"nodeSelector":{"__proto__":"a"}}}';
  const { value, unknownFields } = conform(pod, JSON.parse(sent));
  expect(unknownFields).toEqual(["constructor", "spec.containers[0].__proto__"]);
  expect(JSON.stringify(value.spec)).toBe(
    '{"containers":[{"name":"","resources":{}}],"nodeSelector":{"__proto__":"a"}}',
  );
});

test("each value of the wrong type is named by its field, and never shown", () => {
  const sent = {
    metadata: { creationTimestamp: "2026-02-30T00:00:00Z" },
    data: { a: "hunter2" },
    stringData: { b: 1234 },
  };
  expect(() => conform(builtInShape("v1", "Secret"), sent)).toThrow(
    "metadata.creationTimestamp: must be a time such as 2026-01-02T15:04:05Z, and this string is not; " +
      "data.a: must be a base64 string, and this string is not; " +
      "stringData.b: must be a string, and this number is not (put it in quotes)",
  );
});

test.each(["3", 1.5, 2 ** 31, true, []])("replicas cannot be %j", (replicas) => {
  expect(() => conform(builtInShape("apps/v1", "Deployment"), { spec: { replicas } })).toThrow(
    /^spec.replicas: must be an integer/,
  );
});

test.each([
  ["0.5", "500m"],
  ["1024Mi", "1Gi"],
  ["1.5Gi", "1536Mi"],
  ["1000", "1k"],
  ["12e4", "120e3"],
  ["1e-20", "1e-9"],
  ["1GB", undefined],
  ["1e99999999", undefined],
])("the quantity %s is written %s", (text, canonical) => expect(canonicalQuantity(text)).toBe(canonical));

test("a zod schema gives types, list types and Kubernetes' own metadata", () => {
  const ports = z.array(z.object({ port: z.int() })).meta({ listType: "map", mapKeys: ["port"] });
  const spec = z.object({ ports: ports.optional(), on: z.boolean().default(true), extra: z.looseObject({}) });
  const shape = shapeOfSchema(objectSchema.extend({ spec }));
  expect(shape.fields.spec?.shape).toMatchObject({
    fields: {
      ports: { shape: { listType: "map", mapKeys: ["port"] } },
      on: { default: true },
      extra: { required: true },
    },
  });
  expect(
    conform(shape, { metadata: { labels: {} }, spec: { on: false, ports: [], extra: { a: 1 }, b: 1 }, c: 1 }),
  ).toEqual({
    value: { metadata: {}, spec: { on: false, ports: [], extra: { a: 1 } } },
    unknownFields: ["spec.b", "c"],
  });
  expect(() => conform(shape, { spec: { ports: [{ port: 1.5 }] } })).toThrow("spec.ports[0].port");
});

test("the parts that a value shares with one that was conformed are shared, and the others are checked", () => {
  const known = conform(pod, { spec: { containers: [{ name: "a" }] }, status: { phase: "Pending" } }).value;
  const containers = [...known.spec.containers, { name: "b", imagee: "" }];
  const { value, unknownFields } = conform(pod, { ...known, metadata: known.status, spec: { containers } }, { known });
  expect([value.status === known.status, value.spec.containers[0] === containers[0]]).toEqual([true, true]);
  expect(unknownFields).toEqual(["spec.containers[1].imagee", "metadata.phase"]);
});

test.each(["2027", "2028"])("of the dates in %s, exactly those that exist are times", (year) => {
  const twoDigits = (length) => Array.from({ length }, (_, at) => String(at).padStart(2, "0"));
  const times = twoDigits(14).flatMap((month) => twoDigits(33).map((day) => `${year}-${month}-${day}T23:59:59Z`));
  const isTaken = (creationTimestamp) => {
    try {
      return conform(pod, { metadata: { creationTimestamp } }).value.metadata.creationTimestamp === creationTimestamp;
    } catch {
      return false;
    }
  };
  expect(times.filter(isTaken)).toEqual(times.filter((time) => new Date(time).toJSON() === time.replace("Z", ".000Z")));
});
