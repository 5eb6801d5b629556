// What `npm run bench -- --scale` depends on, at sizes that are quick.
import { expect, test } from "vitest";
import { chooseNode, RepeatedChoice } from "../../../src/controllers/scheduler/choose.ts";
import { take } from "../../../src/controllers/scheduler/offer.ts";
import { JobRunner } from "../../../src/engine/catalog/jobs.ts";
import { decodeFeedMessage } from "../../../src/engine/feed.ts";
import { ConfigMap, Pod } from "../../../src/kinds/index.ts";
import { LIMITS } from "../../../src/meta/limits.ts";
import { watchEventsOf } from "../../../src/testing/history.ts";
import { countsByNode, deployment, given, newCluster, simulatedNode } from "../../support/nodes/scenario.ts";
import { configMap, costOf } from "./workload.ts";

test("Pods that are spread over many simulated nodes take no call for each node", async () => {
  const cluster = newCluster();
  await given(cluster, ...Array.from({ length: 40 }, (_, index) => simulatedNode(`node-${index}`)));
  const { requests } = await costOf(cluster, () => given(cluster, deployment("web", 40)));
  expect(Object.keys(countsByNode(await cluster.list(Pod)))).toHaveLength(40);
  expect(requests).toBeLessThan(40);
});

test.each([
  { changes: 0, jobs: LIMITS.alarms.jobsPerTurn },
  { changes: LIMITS.alarms.changesPerTurn / 2, jobs: 2 },
])("the Catalog lets requests in after $jobs jobs that never wait, with $changes changes each", async (each) => {
  const setTimer = (delayMs, fire) => {
    const timer = setTimeout(fire, delayMs);
    return () => clearTimeout(timer);
  };
  const host = { nowMs: Date.now, setTimer, peers: {} };
  const alarm = { takeRequest() {}, runSoon() {}, async awaitRequest() {} };
  let started = 0;
  const startedBeforeRequest = new Promise((resolve) => setTimer(0, () => resolve(started)));
  const job = { dueMs: 0, run: async () => void started++ };
  await new JobRunner(host, alarm, () => started * each.changes).run(() => [job, job, job]);
  expect(started).toBe(LIMITS.alarms.calls);
  expect(await startedBeforeRequest).toBe(each.jobs);
});

test("the scheduler weighs each node once for a set's Pods, and chooses as if it weighed all for each", () => {
  const [nodes, pods] = [20, 70];
  const demand = { isWorker: false, requests: [["cpu", 1]], hostPorts: [], unevaluated: [] };
  let weighings = 0;
  function place(chooserFor) {
    const offers = Array.from({ length: nodes }, (_, index) => ({
      name: `node-${index}`,
      runtime: "simulated",
      labels: {},
      resources: [{ name: "cpu", allocatable: 8, free: index % 7 }],
      takenPorts: [],
      get taints() {
        weighings++;
        return [];
      },
    }));
    const [choose, siblings] = [chooserFor(offers), new Map()];
    return Array.from({ length: pods }, () => {
      const offer = choose(siblings);
      if (offer) take(offer, demand);
      if (offer) siblings.set(offer.name, (siblings.get(offer.name) ?? 0) + 1);
      return offer?.name;
    });
  }
  const expected = place((offers) => (siblings) => chooseNode(demand, offers, siblings));
  weighings = 0;
  const places = place((offers) => {
    const repeated = new RepeatedChoice(offers);
    return (siblings) => repeated.choose(demand, "set", siblings);
  });
  expect(places).toEqual(expected);
  expect(weighings).toBeLessThanOrEqual(2 * (nodes + pods));
});

test("a selector finds objects whose names are far from the others with their label", async () => {
  const cluster = newCluster();
  const labelled = (name, labels) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, labels } });
  const selected = async (matchLabels) => {
    const found = await cluster.list(ConfigMap, { namespace: "default", labels: { matchLabels } });
    return found.map(({ metadata }) => metadata.name);
  };
  const APP = "app.kubernetes.io/name";
  await given(cluster, labelled("m", { [APP]: "1", tier: "" }), labelled("n", { [APP]: "2" }), labelled("o", {}));
  expect([await selected({ [APP]: "1" }), await selected({ [APP]: "3" })]).toEqual([["m"], []]);
  await given(cluster, labelled("a", { [APP]: "1" }), labelled("z", { [APP]: "1", tier: "" }));
  await given(cluster, labelled("o", { [APP]: "3" }));
  expect([await selected({ [APP]: "1" }), await selected({ [APP]: "3" })]).toEqual([["a", "m", "z"], ["o"]]);
  expect([await selected({ [APP]: "1", tier: "" }), await selected({ 'a"b': "1" })]).toEqual([["m", "z"], []]);
});

test("a watcher that is far behind is not billed for the rest of the log with each page", async () => {
  const cluster = newCluster();
  for (const name of ["a", "b", "c"]) await cluster.apply(configMap(name, { text: "x".repeat(900_000) }));
  for (let index = 0; index < 600; index++) await cluster.apply(configMap(`small-${index}`, {}));
  await cluster.converge();
  const sent = [];
  const send = (text) => sent.push(...watchEventsOf(decodeFeedMessage(text).lines));
  const watcher = { filter: { resource: ConfigMap.id, namespace: "default" }, send, close() {} };
  const rowsBefore = cluster.world.usage.rowsRead;
  await cluster.run(cluster.platform.watch("default", watcher, 0));
  expect(sent.map(({ type, object }) => `${type} ${object.metadata.name}`).slice(-2)).toEqual(["ADDED a", "ADDED b"]);
  expect(cluster.world.usage.rowsRead - rowsBefore).toBeLessThan(450);
});
