import { describe, expect, test } from "vitest";
import { core } from "../../../src/built-in.ts";
import { ConfigMap, Deployment, Event, Pod, ReplicaSet } from "../../../src/kinds/index.ts";
import { create, defineKeyedController, forbidden, patch, watch } from "../../../src/sdk/index.ts";
import { SimulatedCluster } from "../../../src/testing/simulated-cluster.ts";
import { USUAL_FAULTS } from "../../../src/testing/world.ts";
import { configMap, deployment, withBareNamespaces } from "./workload.ts";

const clusterWith = (admissions, options = {}) =>
  new SimulatedCluster({ extensions: [...withBareNamespaces, { admissions }], ...options });
const labelled = (object, labels) => ({
  ...object,
  metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...labels } },
});
const inDefault = (object) => ({ ...object, metadata: { ...object.metadata, namespace: "default" } });

// One for each place where objects are kept: the Catalog, a Reconciler and D1.
const SAMPLES = [
  [ConfigMap, inDefault(configMap("a", {}))],
  [Deployment, inDefault(deployment("a", 0))],
  [Event, inDefault({ metadata: { name: "a" }, involvedObject: { namespace: "default" } })],
].map(([kind, object]) => [kind.kind, kind, object]);

test.each([
  ["an immutable field", (after) => Object.assign(after.data, { a: "edited" }), "field is immutable"],
  ["a value of the wrong type", (after) => Object.assign(after.data, { a: 5 }), "must be a string"],
])("what a mutating step edits in place is checked too: %s", async (_, edit, refusal) => {
  const mutate = ({ before, after }) => (before && edit(after) ? { ...after } : undefined);
  const cluster = clusterWith([{ kind: ConfigMap, mutate }]);
  await cluster.apply({ ...configMap("a", { a: "first" }), immutable: true });
  await expect(cluster.patch(ConfigMap, "a", { metadata: { labels: { b: "c" } } })).rejects.toThrow(refusal);
  expect((await cluster.get(ConfigMap, "a")).data).toEqual({ a: "first" });
});

describe.each(SAMPLES)("for a %s", (_, kind, object) => {
  test("a mutating step runs before validation, and what it makes is validated", async () => {
    const mutate = ({ after }) => labelled(after, { mended: after.metadata.annotations.wanted });
    const cluster = clusterWith([{ kind, mutate }]);
    const broken = labelled(object, { mended: "not a label value" });
    const wanting = (wanted) => create(kind, { ...broken, metadata: { ...broken.metadata, annotations: { wanted } } });

    await expect(cluster.write(kind, wanting("no good"))).rejects.toThrow("metadata.labels");
    expect((await cluster.write(kind, wanting("yes"))).metadata.labels.mended).toBe("yes");
    expect((await cluster.get(kind, "a")).metadata.labels.mended).toBe("yes");
  });

  test("a mutating step cannot rename an object, and one that undoes a write leaves it unchanged", async () => {
    const mutate = ({ after }) => ({
      ...after,
      metadata: { ...after.metadata, name: "b", uid: "1", labels: undefined },
    });
    const cluster = clusterWith([{ kind, mutate }]);
    const made = await cluster.run(cluster.client.write(create(kind, object)));
    expect(made.object.metadata).toMatchObject({ name: "a", uid: expect.stringMatching(/-/) });
    await cluster.converge();
    const before = await cluster.get(kind, "a");
    const undone = await cluster.run(cluster.client.write(patch(kind, before, { metadata: { labels: { a: "b" } } })));
    expect([undone.outcome, await cluster.get(kind, "a")]).toEqual(["unchanged", before]);
  });

  test("steps call out once each, in order, and can warn and refuse", async () => {
    const asked = [];
    const caller = async ({ url, body }) => {
      asked.push(url);
      return { code: JSON.parse(body).metadata.labels?.refuse && url === "admit" ? 403 : 200, headers: {}, body: url };
    };
    const ask = (url, { object }, request) =>
      request.replyTo({ type: "http", method: "POST", url, body: JSON.stringify(object) });
    const step = {
      kind,
      mutate(change, _read, request) {
        const reply = !request.subresource && ask("mutate", change, request);
        return reply ? labelled(change.after, { by: reply.body }) : undefined;
      },
      admit(change, _read, request) {
        const reply = !request.subresource && ask("admit", change, request);
        if (reply?.code === 403) throw forbidden(kind, change.object.metadata.name, "the policy says no");
        if (reply) request.warn("the policy was asked");
      },
    };
    const cluster = clusterWith([step], { caller });
    await expect(cluster.write(kind, create(kind, labelled(object, { refuse: "yes" })))).rejects.toThrow(
      "policy says no",
    );
    expect(await cluster.list(kind)).toEqual([]);

    asked.length = 0;
    const generated = { ...object, metadata: { namespace: "default", generateName: "a-" } };
    const { object: made, warnings } = await cluster.run(cluster.client.write(create(kind, generated)));
    expect([made.metadata.labels.by, warnings, asked]).toEqual([
      "mutate",
      ["the policy was asked"],
      ["mutate", "admit"],
    ]);
  });
});

test("a slow call holds up no other write, and is made again if the object has changed meanwhile", async () => {
  const seen = [];
  const caller = async ({ body }) => {
    seen.push(JSON.parse(body));
    await cluster.world.time.sleep(5000);
    return { code: 200, headers: {}, body: "" };
  };
  const admit = ({ after }, _read, { replyTo }) => {
    if (after?.data?.slow) replyTo({ type: "http", method: "POST", url: "slow", body: JSON.stringify(after.data) });
  };
  const cluster = clusterWith([{ kind: ConfigMap, admit }], { caller });
  const stored = await cluster.apply(configMap("a", {}));
  const startMs = cluster.nowMs;
  const slow = cluster.client.write(patch(ConfigMap, stored, { data: { slow: "1" } }));
  await cluster.advance(100);
  await cluster.patch(ConfigMap, "a", { data: { quick: "1" } });
  expect(cluster.nowMs - startMs).toBeLessThan(1000);

  expect((await cluster.run(slow)).object.data).toEqual({ quick: "1", slow: "1" });
  expect(seen).toEqual([{ slow: "1" }, { quick: "1", slow: "1" }]);
});

test.each([1, 2, 3])(
  "controllers' writes meet steps that call out, in batches and under faults (seed %i)",
  async (seed) => {
    const caller = async () => ({ code: 200, headers: {}, body: "yes" });
    const stepFor = (kind) => ({
      kind,
      mutate({ after }, _read, { replyTo, subresource }) {
        const reply = after && replyTo({ type: "http", method: "POST", url: "hook", body: JSON.stringify(after) });
        if (reply?.error) throw forbidden(kind, after.metadata.name, reply.error);
        const annotations = { ...after?.metadata.annotations, asked: reply?.body };
        return reply && !subresource ? { ...after, metadata: { ...after.metadata, annotations } } : undefined;
      },
    });
    const cluster = clusterWith([stepFor(Pod), stepFor(ReplicaSet)], { caller, seed, faults: USUAL_FAULTS });
    await cluster.apply(deployment("web", 40));
    await cluster.advance(60_000);
    await cluster.converge();

    const made = [...(await cluster.list(ReplicaSet)), ...(await cluster.list(Pod))];
    expect(made.map(({ metadata }) => metadata.annotations.asked)).toEqual(Array(41).fill("yes"));
    expect(cluster.history.changes.filter(({ kind, before }) => kind === Pod && !before)).toHaveLength(40);
  },
);

test("a step's bug refuses the write, and leaves the object usable", async () => {
  const admit = ({ after }) => void (after?.metadata.labels?.bad && JSON.parse("{"));
  const cluster = clusterWith([{ kind: Deployment, admit }]);
  await cluster.apply(deployment("web", 0));
  const bad = cluster.patch(Deployment, "web", { metadata: { labels: { bad: "yes" } } });
  await expect(bad).rejects.toThrow("an admission step failed");
  await cluster.delete(Deployment, "web");
});

test.each([ConfigMap, Deployment])(
  "a step that stamps the time on a $kind does not make the next one ask for ever",
  async (kind) => {
    const stamp = ({ after }, _read, { nowMs }) => labelled(after, { at: String(nowMs) });
    const ask = ({ after }, _read, { replyTo }) =>
      void replyTo({ type: "http", method: "POST", url: "u", body: JSON.stringify(after) });
    const cluster = clusterWith([{ kind, mutate: stamp, admit: ask }], {
      caller: async () => ({ code: 200, headers: {}, body: "" }),
    });
    const made = await cluster.apply(kind === ConfigMap ? configMap("a", {}) : deployment("a", 0));
    expect(Number(made.metadata.labels.at)).toBeLessThan(cluster.nowMs);
  },
);

test("a plan that writes one object twice lands, however slow the calls and busy the cluster", async () => {
  const twice = defineKeyedController({
    name: "twice",
    watches: [watch(Pod)],
    observe: (key, read) => read.get(Pod, key),
    reconcile: ({ observed: pod }) => ({
      writes: ["a", "b"].flatMap((key) =>
        !pod || pod.metadata.labels?.[key] ? [] : patch(Pod, pod, { metadata: { labels: { [key]: "1" } } }),
      ),
    }),
  });
  const admit = ({ before, after }, _read, { replyTo }) =>
    void (before && replyTo({ type: "http", method: "POST", url: "u", body: JSON.stringify(after) }));
  const caller = () => cluster.world.time.sleep(1200).then(() => ({ code: 200, headers: {}, body: "" }));
  const cluster = new SimulatedCluster({
    extensions: [...core, { controllers: [twice], admissions: [{ kind: Pod, admit }] }],
    caller,
  });
  await cluster.apply({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "p" },
    spec: { containers: [{ name: "a", image: "a" }] },
  });
  for (let step = 0; step < 12; step++) {
    await cluster.apply(configMap("noise", { step: String(step) }));
    await cluster.advance(500);
  }
  expect((await cluster.get(Pod, "p")).metadata.labels).toEqual({ a: "1", b: "1" });
});
