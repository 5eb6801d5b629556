import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import WebSocket, { WebSocketServer } from "ws";
import { formatAddress } from "../../../src/engine/address.ts";
import { LIMITS } from "../../../src/meta/limits.ts";
import { LINK_PROTOCOL } from "../../../src/tunnel/protocol.ts";
import { codeOf, requestToken } from "../../support/accounts.ts";
import { createNamespace, formatKubeconfig, type NamespacePaths } from "../../support/api.ts";
import { startCommand } from "../../support/command.ts";
import { eventually } from "../../support/eventually.ts";
import { type FakeMachine, listen, startFakeMachine } from "../../support/fake-machine.ts";
import { startServer, type TestServer, WORKER_NAME } from "../../support/server.ts";

const NODES = "/api/v1/nodes";
const POD_IP = "127.0.1.2";

let server: TestServer;
let ns: NamespacePaths;
let machine: FakeMachine;
let target: object;
/** The answers that the Pod has begun, for the test to go on with. */
const begun: ServerResponse[] = [];

const pod = createServer((request, response) => {
  if (request.url === "/gzip") response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("squeezed"));
  else if (request.url === "/begin") begin(response);
  else {
    const seen = JSON.stringify({ url: request.url, ...request.headers });
    request.pipe(response.writeHead(201, { seen, "set-cookie": ["a=1", "b=2"] }));
  }
});
const podSockets = new WebSocketServer({ server: pod }).on("connection", (socket) =>
  socket.on("message", (data, binary) =>
    String(data) === "bye" ? socket.close(4001, "asked to") : socket.send(data, { binary }),
  ),
);

function begin(response: ServerResponse) {
  response.writeHead(200, { "content-type": "text/event-stream" }).write("first\n");
  begun.push(response);
}

async function createPod(name: string, podIP: string, spec: object = {}) {
  const containers = [{ name: "app", image: "app" }];
  await server.api.create(ns.pods, { metadata: { name }, spec: { nodeName: "a", containers, ...spec } });
  const status = { phase: "Running", podIP, podIPs: [{ ip: podIP }] };
  return (await server.api.patch(`${ns.pods}/${name}/status`, { status })).metadata.uid;
}

function headersFor(changes: object = {}) {
  return { "x-target": JSON.stringify({ ...target, ...changes }) };
}

function send(path: string, init: RequestInit = {}, changes: object = {}) {
  return fetch(server.httpUrl + path, { ...init, headers: headersFor(changes) });
}

beforeAll(async () => {
  server = await startServer({ entry: "test/runtime/tunnel/fetching-worker.ts" });
  ns = await createNamespace(server.api);
  machine = await startFakeMachine(server, "a");
  const [uid, port] = [await createPod("web", POD_IP), await listen(pod, POD_IP)];
  target = { node: "a", type: "pod", uid, ip: POD_IP, port, scheme: "http" };
});
afterAll(async () => {
  await machine.stop();
  pod.closeAllConnections();
  pod.close();
  await server.stop();
});

describe("a request to a Pod", () => {
  test("arrives whole, and so does its answer, with bodies of several windows", async () => {
    const body = randomBytes(600_000);
    const response = await send("/a%20b?c=d", { method: "PUT", body });
    expect([response.status, response.headers.getSetCookie()]).toEqual([201, ["a=1", "b=2"]]);
    const seen = JSON.parse(response.headers.get("seen"));
    expect(seen).toMatchObject({ url: "/a%20b?c=d", "content-length": "600000" });
    expect(seen.authorization).toBeUndefined();
    expect(body.equals(Buffer.from(await response.arrayBuffer()))).toBe(true);

    const chunked = await send("/", { method: "DELETE", body: new Blob(["no length"]).stream(), duplex: "half" });
    expect(await chunked.text()).toBe("no length");
    expect(await (await send("/gzip")).text()).toBe("squeezed");
    expect((await send("/", { method: "HEAD" })).status).toBe(201);

    const note = Buffer.from("日本").toString("latin1");
    for (const init of [{}, { method: "POST", body: "x" }]) {
      const noted = await fetch(server.httpUrl, { ...init, headers: { ...headersFor(), note } });
      expect(JSON.parse(noted.headers.get("seen")).note).toBe(note);
    }
  });

  test("may be a WebSocket, with its protocol, its large messages and its close code", async () => {
    const socket = new WebSocket(server.httpUrl, ["chat"], { headers: headersFor() });
    await once(socket, "open");
    expect(socket.protocol).toBe("chat");
    for (const message of ["", "é".repeat(40_000), randomBytes(300_000)]) {
      socket.send(message);
      const [data, isBinary] = await once(socket, "message");
      expect([Buffer.from(message).equals(data), isBinary]).toEqual([true, typeof message !== "string"]);
    }
    socket.send("bye");
    expect((await once(socket, "close")).map(String)).toEqual(["4001", "asked to"]);

    const leaving = new WebSocket(server.httpUrl, { headers: headersFor() });
    const [[accepted]] = await Promise.all([once(podSockets, "connection"), once(leaving, "open")]);
    leaving.close(4002);
    expect((await Promise.all([once(accepted, "close"), once(leaving, "close")])).map(([code]) => code)).toEqual([
      4002, 4002,
    ]);
  });

  test("whose reader stalls holds up no other, and lets go of the Pod when the reader leaves", async () => {
    const stalled = await server.api.open("GET", "/begin", { headers: headersFor() });
    const response = begun.pop();
    // More than the buffers of all the sockets on the way.
    response.write(Buffer.alloc(64 * 1024 * 1024));
    for (let count = 0; count < 5; count++) expect(await (await send("/gzip")).text()).toBe("squeezed");
    expect(response.writableLength).toBeGreaterThan(0);
    stalled.destroy();
    await once(response, "close");
  });

  test("goes on after the node's actor has hibernated", async () => {
    const answer = await send("/begin");
    await server.miniflare.unsafeEvictDurableObject(WORKER_NAME, "PodRunnerObject", {
      name: formatAddress({ cluster: "default", controller: "node-tunnel", namespace: "", name: "a" }),
      webSockets: "hibernate",
    });
    begun.pop().end("last\n");
    expect(await answer.text()).toBe("first\nlast\n");
  });

  test("whose answer breaks off does not look complete", async () => {
    const answer = await send("/begin");
    begun.pop().destroy();
    await expect(answer.text()).rejects.toThrow();
  });

  test("that was not delivered says so, and keeps its body", async () => {
    const closed = createServer();
    const port = await listen(closed, POD_IP);
    closed.close();
    const outcome = async (changes: object) => (await send("/", { method: "POST", body: "x" }, changes)).json();
    expect(await outcome({ node: "none" })).toMatchObject({ why: "no-agent", bodyUsed: false });
    const message = expect.stringContaining("ECONNREFUSED");
    expect(await outcome({ port })).toEqual({ why: "refused", message, bodyUsed: false });
  });

  test("is refused unless the address is that Pod's on that machine, whatever its status says", async () => {
    const outside = createServer((_request, response) => response.end("reached"));
    onTestFinished(() => void outside.close());
    const [ip, port] = ["127.0.2.2", await listen(outside, "127.0.2.2")];
    const cases: [object, string][] = [
      [{ uid: "another" }, "does not run that Pod"],
      [{ ip, port }, `does not give ${ip}`],
      [{ uid: await createPod("outside", ip), ip, port }, "outside the node's podCIDR"],
      [{ uid: await createPod("host", ip, { hostNetwork: true }), ip, port }, "not an address of the machine"],
      [{ uid: await createPod("own", "127.0.0.1"), ip: "127.0.0.1", port }, "the machine's own address"],
    ];
    for (const [changes, fault] of cases) expect(await (await send("/", {}, changes)).text()).toContain(fault);
  });
});

test("a node's proxy reaches its kubelet, but no other port, with no upgrade, and not for a node's token", async () => {
  machine.serveKubelet = (request, response) => response.end(request.url);
  expect((await server.api.request("GET", `${NODES}/a:10250/proxy/metrics?a=b`)).text).toBe("/metrics?a=b");
  for (const name of ["a:22", "workers"]) expect(await codeOf(server.api, "GET", `${NODES}/${name}/proxy/`)).toBe(400);
  expect(await codeOf(server.api.as(machine.settings.token), "GET", `${NODES}/a/proxy/pods`)).toBe(403);
  expect(await upgradeStatus(`${NODES}/a/proxy/exec/x/y/z`, server.token)).toBe(400);
});

test("only a node's own token opens its tunnel", async () => {
  const other = await requestToken(server.api, `${NODES}/other`);
  for (const token of [other, server.token]) expect(await upgradeStatus(`${NODES}/a/tunnel`, token)).toBe(403);
  expect(await codeOf(server.api.as(other), "GET", `${NODES}/other/tunnel`)).toBe(400);
  const asNode = { "impersonate-user": "system:node:a", "impersonate-group": "system:nodes" };
  expect(await upgradeStatus(`${NODES}/a/tunnel`, server.token, asNode)).toBe(403);
});

test("a link that has gone silent is closed, and its node counts as having no agent", async () => {
  const link = await openLink("mute");
  onTestFinished(() => link.terminate());
  expect(await (await send("/", {}, { node: "mute" })).json()).toMatchObject({ why: "no-agent" });
  await eventually(() => expect(link.readyState).not.toBe(WebSocket.OPEN));
});

test("what waits for a link that carries nothing is bounded", async () => {
  const link = await openLink("stuck");
  link.pause();
  // Each request has it as its target and as a header. They make twice the bound, since the sockets hold some too.
  const uid = "x".repeat(50_000);
  const count = LIMITS.tunnel.linkBacklogBytes / uid.length;
  const answers = Array.from({ length: count }, async () => (await send("/", {}, { node: "stuck", uid })).json());
  const isBehind = async (answer) => expect((await answer).message).toContain("too far behind");
  await Promise.any(answers.map(isBehind));
  link.terminate();
  await Promise.all(answers);
});

test("the agent that the cluster serves runs by itself, until its token is revoked", async () => {
  const second = await startFakeMachine(server, "b");
  onTestFinished(() => second.stop());
  await second.stopAgent();
  const problem = async () => (await server.api.request("GET", `${NODES}/b/proxy/healthz`)).body.message;
  await eventually(async () => expect(await problem()).toContain('node "b" has no agent connected'));

  const [program, settings] = ["agent.mjs", "agent.json"].map((name) => join(dirname(server.kubeconfig), name));
  writeFileSync(program, await text(await server.api.as(second.settings.token).open("GET", `${NODES}/b/agent`)));
  writeFileSync(settings, JSON.stringify(second.settings));
  const agent = startCommand(process.execPath, [program, settings]);
  onTestFinished(() => agent.stop());
  await second.connected();

  await server.api.delete(`${NODES}/b/token`);
  await eventually(async () => expect(await problem()).toContain("no agent connected"));
});

test("the command's agent needs a node's kubeconfig, and is cut off when its cluster is deleted", async () => {
  await server.api.update("/clusters/brief");
  const cluster = { url: `${server.url}/clusters/brief`, api: server.api.cluster("brief") };
  const third = await startFakeMachine({ ...server, ...cluster }, "c");
  onTestFinished(() => third.stop());
  await third.stopAgent();
  const run = (kubeconfig: string) =>
    startCommand(process.execPath, [
      "src/cli/main.ts",
      "agent",
      "--kubeconfig",
      kubeconfig,
      "--kubelet",
      third.settings.kubelet,
    ]);
  expect((await run(server.kubeconfig).result).stderr).toContain("an agent needs a node's");

  const kubeconfig = join(dirname(server.kubeconfig), "node-c");
  writeFileSync(kubeconfig, formatKubeconfig({ url: cluster.url, token: third.settings.token }));
  const agent = run(kubeconfig);
  onTestFinished(() => agent.stop());
  await third.connected();
  await server.api.delete("/clusters/brief");
  await agent.printed("the server closed the connection");
});

test("the agent comes back by itself after the server restarts", async () => {
  await server.restart();
  await machine.connected();
  expect(await (await send("/gzip")).text()).toBe("squeezed");
});

function dial(path: string, token: string, headers = {}) {
  return new WebSocket(server.httpUrl + path, LINK_PROTOCOL, {
    headers: { authorization: `Bearer ${token}`, ...headers },
    perMessageDeflate: false,
  });
}

/** A new Node's link, with no agent behind it. */
async function openLink(name: string) {
  await server.api.create(NODES, { metadata: { name } });
  const link = dial(`${NODES}/${name}/tunnel`, await requestToken(server.api, `${NODES}/${name}`));
  await once(link, "open");
  return link;
}

async function upgradeStatus(path: string, token: string, headers = {}) {
  const socket = dial(path, token, headers);
  const [, response] = await once(socket, "unexpected-response");
  return response.resume().statusCode;
}
