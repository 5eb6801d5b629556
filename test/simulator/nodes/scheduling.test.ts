import { expect, test } from "vitest";
import { Node } from "../../../src/kinds/core/node.ts";
import { Pod } from "../../../src/kinds/core/pod.ts";
import { USUAL_FAULTS } from "../../../src/testing/world.ts";
import {
  countsByNode,
  deployment,
  eventMessages,
  given,
  newCluster,
  placeOf,
  pod,
  servingPods,
  simulatedNode,
} from "../../support/nodes/scenario.ts";

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const NOT_SELECTED = /didn't match Pod's node affinity\/selector/;
const terms = (...nodeSelectorTerms) => ({ affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms } } } });
const asking = (cpu, rest = {}) => ({ name: `cpu-${cpu}`, image: "app:1", resources: { requests: { cpu } }, ...rest });
const GPU_TAINT = { spec: { taints: [{ key: "gpu", value: "yes", effect: "NoSchedule" }] } };

test("a container Pod with no node is told both ways to get one, and runs once there is one", async () => {
  const cluster = newCluster();
  await given(cluster, pod("container"), pod("worker", { image: "worker://code" }));
  expect(await placeOf(cluster, "worker")).toBe("workers");
  expect(await eventMessages(cluster, "FailedScheduling")).toEqual([
    expect.stringMatching(/npm run join.*examples\/simulated-node\.yaml/),
  ]);

  await given(cluster, simulatedNode("a"), pod("second-worker", { image: "worker://code", requests: { cpu: "1" } }));
  expect(await placeOf(cluster, "container")).toBe("a");
  expect(await placeOf(cluster, "second-worker")).toBe("workers");
});

test.each([
  ["requests that just fit", { capacity: { cpu: "1" } }, { requests: { cpu: "1000m" } }, /^a$/],
  ["too much memory", { capacity: { memory: "1Gi" } }, { requests: { memory: "1025Mi" } }, /1 Insufficient memory/],
  ["an absurd request", {}, { requests: { cpu: "1e999" } }, /Insufficient cpu/],
  [
    "a limit on a resource that the node lacks",
    {},
    { containers: [asking("1", { resources: { limits: { "a.io/gpu": "1" } } })] },
    /Insufficient a.io\/gpu/,
  ],
  [
    "an init container beside a sidecar",
    { capacity: { cpu: "4" } },
    { initContainers: [asking("1", { restartPolicy: "Always" }), asking("4")] },
    /Insufficient cpu/,
  ],
  [
    "init containers that take turns",
    { capacity: { cpu: "4" } },
    { initContainers: [asking("3"), asking("4")], requests: { cpu: "4" } },
    /^a$/,
  ],
  ["a node with no room for Pods", { capacity: { pods: "0" } }, {}, /Too many pods/],
  ["a selector of well-known labels", {}, { nodeSelector: { "kubernetes.io/os": "linux" } }, /^a$/],
  ["a selector that misses", {}, { nodeSelector: { constructor: "x" } }, NOT_SELECTED],
  [
    "one of two terms",
    { labels: { cores: "8" } },
    terms(
      { matchExpressions: [{ key: "x", operator: "Exists" }] },
      { matchExpressions: [{ key: "cores", operator: "Gt", values: ["4"] }] },
    ),
    /^a$/,
  ],
  [
    "a term on the node's name",
    {},
    terms({ matchFields: [{ key: "metadata.name", operator: "NotIn", values: ["a"] }] }),
    NOT_SELECTED,
  ],
  ["an empty term", {}, terms({}), NOT_SELECTED],
  ["a taint", GPU_TAINT, { tolerations: [{ key: "gpu", value: "no" }] }, /untolerated taint \{gpu: yes\}/],
  ["a tolerated taint", GPU_TAINT, { tolerations: [{ operator: "Exists" }] }, /^a$/],
  ["a cordon", { spec: { unschedulable: true } }, {}, /1 node\(s\) were unschedulable/],
  [
    "a lone Pod's required anti-affinity",
    {},
    { affinity: { podAntiAffinity: { [REQUIRED]: [{ topologyKey: "zone" }] } } },
    /^a$/,
  ],
  [
    "a volume claim",
    {},
    { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "c" } }] },
    /persistentvolumeclaim "c" not found/,
  ],
])("it judges %s", async (_name, node, spec, place) => {
  const cluster = newCluster();
  await given(cluster, simulatedNode("a", node), pod("p", spec));
  expect(await placeOf(cluster, "p")).toMatch(place);
});

test("a set is spread evenly, over the nodes that do not prefer to be avoided", async () => {
  const cluster = newCluster();
  const avoided = simulatedNode("c", { spec: { taints: [{ key: "old", effect: "PreferNoSchedule" }] } });
  await given(cluster, simulatedNode("a"), simulatedNode("b", { capacity: { pods: "10" } }), avoided);
  await given(cluster, deployment("web", 3));
  await given(cluster, deployment("web", 8));
  expect(countsByNode(cluster.history.all(Pod))).toEqual({ a: 4, b: 4 });
});

test("a host port is given out once, and a freed one goes to the Pod with the highest priority", async () => {
  const cluster = newCluster();
  const ports = [{ containerPort: 80, hostPort: 80 }];
  await given(cluster, simulatedNode("a"), pod("first", { ports }));
  await given(
    cluster,
    pod("low", { ports }),
    pod("urgent", { ports, priorityClassName: "system-node-critical", requests: { cpu: "1" } }),
  );
  expect(await placeOf(cluster, "urgent")).toMatch(/didn't have free ports/);
  await cluster.delete(Pod, "first");
  await cluster.settle();
  expect([await placeOf(cluster, "urgent"), await placeOf(cluster, "low")]).toEqual([
    "a",
    expect.stringMatching(/free ports/),
  ]);
});

test("a waiting Pod is judged again when it gains a toleration or loses its gate", async () => {
  const cluster = newCluster();
  const tolerations = [{ key: "gpu", operator: "Exists" }];
  await given(
    cluster,
    simulatedNode("a", GPU_TAINT),
    pod("p"),
    pod("gated", { tolerations, schedulingGates: [{ name: "g" }] }),
  );
  expect((await cluster.get(Pod, "gated"))?.spec.nodeName).toBeUndefined();
  await cluster.patch(Pod, "p", { spec: { tolerations } });
  await cluster.patch(Pod, "gated", { spec: { schedulingGates: null } });
  await cluster.settle();
  expect(countsByNode(cluster.history.all(Pod))).toEqual({ a: 2 });
});

test("more than a page of unschedulable Pods holds up no other, and is not written again", async () => {
  const cluster = newCluster();
  await given(
    cluster,
    simulatedNode("a", { capacity: { cpu: "1" } }),
    deployment("huge", 260, { requests: { cpu: "2" } }),
  );
  await cluster.converge();
  const seen = cluster.history.changes.length;
  await given(cluster, pod("small"), simulatedNode("b", { capacity: { cpu: "1" } }));
  expect(await placeOf(cluster, "small")).toMatch(/^[ab]$/);
  expect(cluster.history.changes.slice(seen).some(({ object }) => object.metadata.name.startsWith("huge"))).toBe(false);

  await given(cluster, simulatedNode("c"));
  await cluster.converge();
  expect(countsByNode(cluster.history.all(Pod)).c).toBe(260);
});

test("the reason on a waiting Pod follows the nodes", async () => {
  const cluster = newCluster();
  await given(cluster, pod("p", { requests: { cpu: "2" } }));
  await given(cluster, simulatedNode("a", { capacity: { cpu: "1" } }));
  expect(await placeOf(cluster, "p")).toBe(
    "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) run only worker:// images.",
  );
});

test("a Pod of another scheduler is left alone and wakes nothing", async () => {
  const cluster = newCluster();
  await given(cluster, simulatedNode("a"));
  await cluster.converge();
  const { alarms } = cluster.world.usage;
  await given(cluster, pod("p", { schedulerName: "other" }));
  await cluster.converge();
  expect(await placeOf(cluster, "p")).toBeUndefined();
  expect(cluster.world.usage.alarms).toBe(alarms);
});

test("a Pod too large to take a status holds up no other", async () => {
  const cluster = newCluster();
  const large = (name, chars, rest) =>
    pod(name, { containers: [{ name: "app", image: "app:1", args: ["x".repeat(chars)] }], ...rest });
  await given(cluster, simulatedNode("a"));
  for (const [name, rest] of [
    ["bound", {}],
    ["stuck", { nodeSelector: { no: "match" } }],
  ]) {
    const smallest = await cluster.apply(large(`${name}-s`, 1, rest));
    await given(cluster, large(`${name}-l`, 1.5 * 2 ** 20 - JSON.stringify(smallest).length - 10, rest));
  }
  await given(cluster, pod("small"));
  expect(await placeOf(cluster, "stuck-l")).toBeUndefined();
  expect(servingPods(cluster).map(({ metadata }) => metadata.name)).toEqual(["bound-s", "small"]);
});

test.each([1, 2, 3, 4, 5])("no node is ever overbooked under faults (seed %i)", async (seed) => {
  const cluster = newCluster({ seed, faults: { ...USUAL_FAULTS, lateCall: 0.15, lostAnswer: 0.1 } });
  cluster.history.onChange(() => {
    const { a = 0, b = 0 } = countsByNode(cluster.history.all(Pod));
    expect(Math.max(a, b)).toBeLessThanOrEqual(3);
  });
  for (const name of ["a", "b"]) await cluster.apply(simulatedNode(name, { capacity: { cpu: "3" } }));
  for (const replicas of [4, 9, 2, 8, 1, 10]) {
    await cluster.apply(deployment("web", replicas, { requests: { cpu: "1" } }));
    await cluster.patch(Node, "a", { spec: { unschedulable: replicas === 2 } });
    await cluster.advance(cluster.world.random.delayMs(5000));
  }
  await cluster.converge();
  expect(countsByNode(cluster.history.all(Pod))).toEqual({ a: 3, b: 3, none: 4 });
});
