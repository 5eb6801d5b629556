import { expect, test } from "vitest";
import { Node } from "../../../src/kinds/core/node.ts";
import { toTimestamp } from "../../../src/meta/time.ts";
import { clusterWithNode, configMap, costOf, deployment } from "./workload.ts";

const HOUR_MS = 3_600_000;
const code = (name) => configMap(name, { "index.js": name });

// Under virtual time the counts are exact. Lower a budget when a change beats it; raising one needs a reason.
function expectWithin(cost, budget) {
  for (const item in budget) expect.soft(cost[item], item).toBeLessThanOrEqual(budget[item]);
}

async function rollOut(cluster, ...objects) {
  for (const object of objects) await cluster.apply(object);
  await cluster.converge();
}

test("a rollout of 3 Worker Pods", async () => {
  const cluster = await clusterWithNode();
  await rollOut(cluster, code("v1"), code("v2"), deployment("web", 3, "worker://v1"));
  const cost = await costOf(cluster, () => rollOut(cluster, deployment("web", 3, "worker://v2")));
  expectWithin(cost, { requests: 84, rows: 246, d1: 3 });
});

// Once the Catalog's buffer is full, each rollout also pays for the rows that it pushes out to the tables.
test("eight rollouts of 3 Worker Pods write under 240 rows each, on average", async () => {
  const cluster = await clusterWithNode();
  const versions = Array.from({ length: 8 }, (_, index) => `v${index + 2}`);
  await rollOut(cluster, ...["v1", ...versions].map(code), deployment("web", 3, "worker://v1"));
  const cost = await costOf(cluster, async () => {
    for (const version of versions) await rollOut(cluster, deployment("web", 3, `worker://${version}`));
  });
  expectWithin(cost, { rows: 8 * 240 });
});

test("a rollout of 100 Pods", async () => {
  const cluster = await clusterWithNode();
  await rollOut(cluster, deployment("web", 100));
  const cost = await costOf(cluster, () => rollOut(cluster, deployment("web", 100, "app:2")));
  expectWithin(cost, { requests: 65, rows: 2960, d1: 4 });
});

test("a resting Deployment costs nothing", async () => {
  const cluster = await clusterWithNode();
  await rollOut(cluster, code("v1"), deployment("web", 3, "worker://v1"), deployment("simulated", 3));
  expect(await costOf(cluster, () => cluster.advance(24 * HOUR_MS))).toEqual({ requests: 0, rows: 0, d1: 0 });
});

test("an hour of a Worker Pod that is probed every 10 s", async () => {
  const cluster = await clusterWithNode();
  await cluster.apply(code("v1"));
  await cluster.apply(deployment("web", 1, "worker://v1", { readinessProbe: { httpGet: { path: "/", port: 80 } } }));
  await cluster.advance(65_000);
  expectWithin(await costOf(cluster, () => cluster.advance(HOUR_MS)), { requests: 360, rows: 360, d1: 0 });
});

test("an hour of a node that renews its Lease every 10 s", async () => {
  const cluster = await clusterWithNode();
  const status = { conditions: [{ type: "Ready", status: "True" }] };
  await cluster.write(Node, {
    verb: "create",
    key: { resource: "nodes", namespace: "", name: "real" },
    object: { status },
  });
  const renew = async (times) => {
    for (let done = 0; done < times; done++) {
      const spec = {
        holderIdentity: "real",
        leaseDurationSeconds: 40,
        renewTime: toTimestamp(cluster.nowMs).replace("Z", ".000000Z"),
      };
      await cluster.apply({
        apiVersion: "coordination.k8s.io/v1",
        kind: "Lease",
        metadata: { name: "real", namespace: "kube-node-lease" },
        spec,
      });
      await cluster.advance(10_000);
    }
  };
  await renew(6);
  expectWithin(await costOf(cluster, () => renew(360)), { requests: 540, rows: 900, d1: 0 });
});
