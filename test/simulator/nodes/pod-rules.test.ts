import { expect, test } from "vitest";
import { Namespace, Pod } from "../../../src/kinds/index.ts";
import { USUAL_FAULTS } from "../../../src/testing/world.ts";
import { apart, HOST, near, preferring, spread, term } from "../../support/nodes/pod-rules.ts";
import {
  countsByNode,
  deployment,
  given,
  newCluster,
  placeOf,
  pod,
  simulatedNode,
} from "../../support/nodes/scenario.ts";

const NO_AFFINITY = /didn't match pod affinity rules/;
const ANTI_AFFINITY = /didn't match pod anti-affinity rules/;
const OF_OTHERS = /didn't satisfy existing pods anti-affinity rules/;
const SKEWED = /didn't match pod topology spread constraints[,.]/;
const POD_NAME = "statefulset.kubernetes.io/pod-name";

/** A node's zone is the first letter of its name. */
const node = (name, rest = {}) => simulatedNode(name, { labels: { zone: name[0] }, ...rest });
const app = (name, spec = {}, labels = {}, namespace = "default") =>
  pod(name, spec, { namespace, labels: { app: name.split("-")[0], ...labels } });
const namespace = (name, labels = {}) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
const podsOf = (cluster, name) => cluster.history.all(Pod).filter(({ metadata }) => metadata.labels?.app === name);
const countsByZone = (pods) => {
  const zones = Map.groupBy(pods, ({ spec }) => spec.nodeName?.[0] ?? "none");
  return Object.fromEntries([...zones].map(([zone, members]) => [zone, members.length]));
};

async function clusterOf(...names) {
  const cluster = newCluster();
  await given(cluster, ...names.map((name) => node(name)));
  return cluster;
}

const onA1 = { nodeName: "a1" };
const inA = { nodeSelector: { zone: "a" } };
const elsewhere = [namespace("other", { team: "x" }), app("db", onA1, {}, "other")];
const byPodName = { labelSelector: { matchLabels: { [POD_NAME]: "db-1" } }, topologyKey: HOST };
const tainted = node("c1", { spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] } });
const oneInEachZone = [app("web-1", onA1), app("web-2", { nodeName: "b1" })];

test.each([
  ["affinity to a host", [app("db", { nodeName: "a2" })], near(term("db", HOST)), /^a2$/],
  ["affinity to a zone", [app("db", onA1)], near(term("db", "zone")), /^a2$/],
  ["affinity to nothing", [], near(term("db", "zone")), NO_AFFINITY],
  ["the first of a group", [], near(term("web", "zone")), /^\w\d$/],
  ["the first of a group, with no such label", [], near(term("web", "rack")), NO_AFFINITY],
  [
    "two terms that no one Pod meets",
    [app("db", onA1), app("cache", onA1)],
    near(term("db", HOST), term("cache", HOST)),
    NO_AFFINITY,
  ],
  ["another namespace", elsewhere, near(term("db", HOST)), NO_AFFINITY],
  ["a named namespace", elsewhere, near(term("db", HOST, { namespaces: ["other"] })), /^a1$/],
  ["every namespace", elsewhere, near(term("db", HOST, { namespaceSelector: {} })), /^a1$/],
  ["anti-affinity to a zone", [app("db", onA1)], { ...inA, ...apart(term("db", "zone")) }, ANTI_AFFINITY],
  [
    "anti-affinity to any Pod",
    [pod("bare", onA1)],
    { ...inA, ...apart({ labelSelector: {}, topologyKey: "zone" }) },
    ANTI_AFFINITY,
  ],
  ["another Pod's anti-affinity", [app("db", { ...onA1, ...apart(term("web", "zone")) })], inA, OF_OTHERS],
  [
    "matchLabelKeys",
    [app("web-1", onA1, { v: "1" }), app("web-2", { nodeName: "b1" }, { v: "2" })],
    near(term("web", HOST, { matchLabelKeys: ["v"] })),
    /^b1$/,
  ],
  [
    "mismatchLabelKeys",
    [app("web-1", onA1, { v: "1" }), app("web-2", { nodeName: "b1" }, { v: "2" })],
    near(term("web", HOST, { mismatchLabelKeys: ["v"] })),
    /^a1$/,
  ],
  [
    "one Pod of a set, by name",
    ["a1", "b1"].map((nodeName, index) =>
      app(`db-${index}`, { nodeName, ...apart(term("db", HOST)) }, { [POD_NAME]: `db-${index}` }),
    ),
    near(byPodName),
    /^b1$/,
  ],
  ["preferred affinity", [app("db", onA1)], preferring("podAffinity", term("db", HOST)), /^a1$/],
  [
    "preferred anti-affinity",
    [app("db", onA1), pod("x", { nodeName: "b1" })],
    preferring("podAntiAffinity", term("db", "zone")),
    /^b1$/,
  ],
  ["another Pod's preference", [app("db", { ...onA1, ...preferring("podAffinity", term("web", HOST)) })], {}, /^a1$/],
  ["a spread over a missing label", [], spread("web", "rack"), /spread constraints \(missing required label\)/],
  [
    "a preferred spread",
    [app("web-1", onA1), pod("x", { nodeName: "b1" })],
    spread("web", "zone", { whenUnsatisfiable: "ScheduleAnyway" }),
    /^b1$/,
  ],
  [
    "a preferred spread that cannot be met",
    [],
    spread("web", "rack", { whenUnsatisfiable: "ScheduleAnyway" }),
    /^\w\d$/,
  ],
  ["too few domains", oneInEachZone, spread("web", "zone", { minDomains: 3 }), SKEWED],
  ["a spread within the selected nodes", [app("web-1", onA1)], { ...inA, ...spread("web", "zone") }, /^a2$/],
  [
    "a spread that ignores the selector",
    [app("web-1", onA1)],
    { ...inA, ...spread("web", "zone", { nodeAffinityPolicy: "Ignore" }) },
    SKEWED,
  ],
  ["an empty zone that is tainted", [tainted, ...oneInEachZone], spread("web", "zone"), SKEWED],
  [
    "a spread that honors taints",
    [tainted, ...oneInEachZone],
    spread("web", "zone", { nodeTaintsPolicy: "Honor" }),
    /^a2$/,
  ],
])("it judges %s", async (_name, existing, spec, place) => {
  const cluster = await clusterOf("a1", "a2", "b1");
  await given(cluster, ...existing);
  await given(cluster, app("web", spec, { v: "2" }));
  expect(await placeOf(cluster, "web")).toMatch(place);
});

const relabel = (kind, name, labels) => (cluster) => cluster.patch(kind, name, { metadata: { labels } });
const wary = app("db", { ...onA1, ...apart(term("web", HOST)) });

test.each([
  ["its partner is scheduled", [], near(term("db", HOST)), (cluster) => cluster.apply(app("db"))],
  ["a Pod gains the label", [app("x", onA1)], near(term("db", HOST)), relabel(Pod, "x", { app: "db" })],
  ["a rival loses the label", [app("db", onA1)], apart(term("db", HOST)), relabel(Pod, "db", { app: "x" })],
  ["a rival goes", [app("db", onA1)], apart(term("db", HOST)), (cluster) => cluster.delete(Pod, "db")],
  ["the Pod that forbids it goes", [wary], {}, (cluster) => cluster.delete(Pod, "db")],
  ["it loses the forbidden label", [wary], {}, relabel(Pod, "web", { app: "x" })],
  [
    "a namespace gains the label",
    elsewhere,
    near(term("db", HOST, { namespaceSelector: { matchLabels: { team: "y" } } })),
    relabel(Namespace, "other", { team: "y" }),
  ],
  [
    "a second zone appears",
    [app("web-1", onA1)],
    spread("web", "zone", { minDomains: 2 }),
    (cluster) => cluster.apply(node("b1")),
  ],
])("a waiting Pod is placed when %s", async (_name, existing, spec, change) => {
  const cluster = await clusterOf("a1");
  await given(cluster, ...existing, app("web", spec));
  await cluster.converge();
  expect(await placeOf(cluster, "web")).toMatch(/^0\/2 nodes/);
  await change(cluster);
  await cluster.converge();
  expect(await placeOf(cluster, "web")).toMatch(/^\w1$/);
});

test("a waiting Pod that a new Pod's anti-affinity shuts out says so, and comes to rest", async () => {
  const cluster = newCluster();
  await given(cluster, node("b1"), app("web", inA), app("db", { ...onA1, ...apart(term("web", HOST)) }));
  await given(cluster, node("a1"));
  await cluster.converge();
  expect(await placeOf(cluster, "web")).toMatch(OF_OTHERS);
});

test("replicas that avoid each other take every node of a large group once", async () => {
  const names = Array.from({ length: 40 }, (_, index) => `a${index}`);
  const cluster = await clusterOf(...names);
  // The nodes that they take first stay the emptiest.
  await given(
    cluster,
    ...names.slice(30).flatMap((nodeName) => [1, 2].map((n) => pod(`${nodeName}-${n}`, { nodeName }))),
  );
  for (const replicas of [30, 31, 42]) await given(cluster, deployment("web", replicas, apart(term("web", HOST))));
  expect(countsByNode(podsOf(cluster, "web"))).toEqual({
    ...Object.fromEntries(names.map((name) => [name, 1])),
    none: 2,
  });
});

test.each([
  ["zones of unequal size", spread("web", "zone"), { a: 4, b: 4, c: 4 }],
  ["hosts, of which the built-in node is not one", spread("web", HOST), { a: 8, b: 2, c: 2 }],
  ["one in each zone", apart(term("web", "zone")), { a: 1, b: 1, c: 1, none: 9 }],
])("one batch is spread over %s", async (_name, spec, counts) => {
  const cluster = await clusterOf("a1", "a2", "a3", "a4", "b1", "c1");
  await given(cluster, deployment("web", 12, spec));
  expect(countsByZone(podsOf(cluster, "web"))).toEqual(counts);
});

test("Worker Pods share one host", async () => {
  const cluster = newCluster();
  await given(cluster, app("db", { image: "worker://code" }));
  await given(cluster, app("web", { image: "worker://code", ...apart(term("db", HOST)) }));
  expect(await placeOf(cluster, "web")).toMatch(ANTI_AFFINITY);
});

test.each([1, 2, 3, 4, 5])("no binding breaks a rule under faults (seed %i)", async (seed) => {
  const cluster = newCluster({ seed, faults: { ...USUAL_FAULTS, lateCall: 0.15, lostAnswer: 0.1 } });
  const bound = (name) => podsOf(cluster, name).filter(({ spec }) => spec.nodeName);
  cluster.history.onChange(() => {
    const hosts = [...bound("db"), ...bound("plain")].map(
      ({ spec, metadata }) => `${spec.nodeName} ${metadata.labels.app}`,
    );
    for (const { spec } of bound("db")) {
      expect(hosts.filter((host) => host.startsWith(spec.nodeName))).toEqual([`${spec.nodeName} db`]);
    }
    expect(Object.keys(countsByZone(bound("cache"))).length).toBeLessThanOrEqual(1);
    const { a = 0, b = 0 } = countsByZone(bound("web"));
    expect(Math.abs(a - b)).toBeLessThanOrEqual(1);
  });
  for (const name of ["a1", "a2", "a3", "b1"]) await cluster.apply(node(name));
  await cluster.converge();
  for (const [round, replicas] of [2, 5, 1, 6].entries()) {
    await cluster.apply(deployment("db", replicas, apart(term("db", HOST), term("plain", HOST))));
    await cluster.apply(deployment("plain", round % 3));
    await cluster.apply(deployment("cache", replicas, near(term("cache", "zone"))));
    await cluster.apply(deployment("web", 2 * round + 2, spread("web", "zone")));
    await cluster.advance(cluster.world.random.delayMs(5000));
  }
  await cluster.converge();
  expect(countsByNode(podsOf(cluster, "db"))).toEqual({ a1: 1, a2: 1, a3: 1, b1: 1, none: 2 });
  expect(countsByZone(podsOf(cluster, "web"))).toEqual({ a: 4, b: 4 });
  expect(bound("cache")).toHaveLength(6);
});
