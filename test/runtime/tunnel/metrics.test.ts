import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { codeOf, createAccount } from "../../support/accounts.ts";
import { createNamespace, type NamespacePaths } from "../../support/api.ts";
import { eventually } from "../../support/eventually.ts";
import { type FakeMachine, startFakeMachine } from "../../support/fake-machine.ts";
import { startServer, type TestServer } from "../../support/server.ts";

const NODES = "/api/v1/nodes";

let server: TestServer;
let machine: FakeMachine;

beforeAll(async () => {
  server = await startServer();
  machine = await startFakeMachine(server, "a");
});
afterAll(async () => {
  await machine.stop();
  await server.stop();
});

describe("the metrics API", () => {
  const METRICS = "/apis/metrics.k8s.io/v1beta1";
  const stats = (usageNanoCores?: number) => ({
    cpu: { time: "2026-01-01T00:00:00Z", usageNanoCores },
    memory: { workingSetBytes: 3 * 2 ** 20 },
  });
  const measured = { timestamp: "2026-01-01T00:00:00Z", window: "10s" };
  const usage = { cpu: "250m", memory: "3Mi" };
  let shop: NamespacePaths;
  let pods: string;

  beforeAll(async () => {
    shop = await createNamespace(server.api);
    pods = `${METRICS}/namespaces/${shop.name}/pods`;
    await server.api.create(NODES, { metadata: { name: "silent" } });
    const reported = [];
    for (const [name, nodeName, nanoCores] of [
      ["busy", "a", 25e7],
      ["new", "a"],
      ["far", "silent", 1],
    ]) {
      const spec = { nodeName, containers: [{ name: "app", image: "app" }] };
      const { metadata } = await server.api.create(shop.pods, { metadata: { name, labels: { app: name } }, spec });
      await server.api.patch(`${shop.pods}/${name}/status`, { status: { phase: "Running" } });
      reported.push({ podRef: { uid: metadata.uid }, containers: [{ name: "app", ...stats(nanoCores) }] });
    }
    machine.serveKubelet = (_, response) => response.end(JSON.stringify({ node: stats(25e7), pods: reported }));
  });

  test("gives what each kubelet says of its own node and Pods, and names a node that is silent", async () => {
    const { body, headers } = await server.api.request("GET", pods);
    expect(body).toMatchObject({
      kind: "PodMetricsList",
      items: [
        { metadata: { name: "busy", labels: { app: "busy" } }, ...measured, containers: [{ name: "app", usage }] },
      ],
    });
    expect(headers.warning).toContain("has no agent connected");
    expect(await server.api.list(`${METRICS}/nodes`)).toMatchObject([{ metadata: { name: "a" }, ...measured, usage }]);
    expect(await server.api.get(`${pods}/busy`)).toMatchObject({ kind: "PodMetrics", ...measured });
    const accept = "application/json;as=Table;v=v1;g=meta.k8s.io";
    const table = await server.api.request("GET", `${pods}?labelSelector=app=busy`, { headers: { accept } });
    expect([table.body.rows[0].cells, table.headers.warning]).toEqual([["busy", "250m", "3Mi", "10s"], undefined]);
    expect(await server.api.list(`${pods}?fieldSelector=metadata.name!=busy`)).toEqual([]);
  });

  test("can only be read, and only with a role", async () => {
    const requests = [
      ["GET", `${pods}/new`, 404],
      ["GET", `${METRICS}/pods/busy`, 404],
      ["GET", `${METRICS}/nodes/workers`, 404],
      ["GET", `${pods}?fieldSelector=spec.nodeName=a`, 400],
      ["GET", `${pods}?watch=true`, 405],
      ["DELETE", `${pods}/busy`, 405],
    ];
    for (const [method, path, code] of requests) expect(await codeOf(server.api, method, path), path).toBe(code);
    const { api } = await createAccount(server.api, shop, "top", [
      { apiGroups: ["metrics.k8s.io"], resources: ["pods"], verbs: ["list"] },
    ]);
    expect([await codeOf(api, "GET", pods), await codeOf(api, "GET", `${METRICS}/pods`)]).toEqual([200, 403]);
  });

  test("its figures also size an autoscaler's target", async () => {
    const sets = `/apis/apps/v1/namespaces/${shop.name}/replicasets`;
    const labels = { app: "busy" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "app" }] } };
    await server.api.create(sets, {
      metadata: { name: "busy" },
      spec: { selector: { matchLabels: labels }, template },
    });
    const autoscalers = `/apis/autoscaling/v2/namespaces/${shop.name}/horizontalpodautoscalers`;
    const metrics = [
      { type: "Resource", resource: { name: "memory", target: { type: "AverageValue", averageValue: "1Mi" } } },
    ];
    const scaleTargetRef = { apiVersion: "apps/v1", kind: "ReplicaSet", name: "busy" };
    await server.api.create(autoscalers, {
      metadata: { name: "busy" },
      spec: { scaleTargetRef, maxReplicas: 9, metrics },
    });
    await eventually(async () => expect((await server.api.get(`${sets}/busy`)).spec.replicas).toBe(3));
    await server.api.delete(`${autoscalers}/busy`);
  });
});
