import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LIMITS } from "../../../src/meta/limits.ts";
import { codeOf, createAccount } from "../../support/accounts.ts";
import { createNamespace, type NamespacePaths } from "../../support/api.ts";
import { type FakeMachine, startFakeMachine } from "../../support/fake-machine.ts";
import { startServer, type TestServer } from "../../support/server.ts";

const NODES = "/api/v1/nodes";

let server: TestServer;
let machine: FakeMachine;
let ns: NamespacePaths;
/** The answers that the kubelet has begun, for the test to go on with. */
const begun: ServerResponse[] = [];

function begin(response: ServerResponse) {
  response.write("first\n");
  begun.push(response);
}

async function createPod(name: string, containerNames: string[]) {
  const containers = containerNames.map((name) => ({ name, image: "app" }));
  await server.api.create(ns.pods, { metadata: { name }, spec: { nodeName: "a", containers } });
  await server.api.patch(`${ns.pods}/${name}/status`, { status: { phase: "Running" } });
}

beforeAll(async () => {
  server = await startServer();
  machine = await startFakeMachine(server, "a");
  ns = await createNamespace(server.api);
  await createPod("web", ["app"]);
});
afterAll(async () => {
  await machine.stop();
  await server.stop();
});

describe("a container's log", () => {
  const logOf = (query = "", name = "web") => server.api.request("GET", `${ns.pods}/${name}/log${query}`);

  test("is read from the kubelet, with the options that Kubernetes has and no others", async () => {
    machine.serveKubelet = (request, response) => response.end(request.url);
    expect((await logOf("?previous=1&timestamps=true&sinceSeconds=5&tailLines=0&limitBytes=9&x=y")).text).toBe(
      `/containerLogs/${ns.name}/web/app?previous=true&timestamps=true&sinceSeconds=5&tailLines=0&limitBytes=9`,
    );
    await createPod("two", ["a", "b"]);
    expect((await logOf("?container=b", "two")).text).toBe(`/containerLogs/${ns.name}/two/b`);
    expect((await logOf("", "two")).body.message).toContain("choose one of: [a b]");
    expect((await logOf("?container=../../pods")).body.message).toContain("is not valid for pod web");
    expect((await logOf("?tailLines=-1")).status).toBe(400);
  });

  test("gives the kubelet's refusal as a Status, but not its 403 as the caller's", async () => {
    machine.serveKubelet = (_request, response) => response.writeHead(400).end("container is waiting to start\n");
    expect((await logOf()).body).toMatchObject({ code: 400, message: "container is waiting to start" });
    machine.serveKubelet = (_request, response) => response.writeHead(403).end("Forbidden");
    expect((await logOf()).body).toMatchObject({ code: 503, message: expect.stringContaining("answered 403") });
  });

  test("that is followed by too many ends for the oldest", async () => {
    machine.serveKubelet = (_request, response) => begin(response);
    const follow = () => server.api.open("GET", `${ns.pods}/web/log?follow=true`);
    const oldest = expect(text(await follow())).rejects.toThrow();
    const others = [];
    while (others.length < LIMITS.tunnel.streams.logs) others.push(await follow());
    await oldest;
    for (const response of begun.splice(0)) response.end();
    expect(new Set(await Promise.all(others.map(text)))).toEqual(new Set(["first\n"]));
  });

  test("is followed line by line, by someone who may read only logs", async () => {
    machine.serveKubelet = (_request, response) => begin(response);
    const rules = [{ apiGroups: [""], resources: ["pods/log"], verbs: ["get"] }];
    const { api } = await createAccount(server.api, ns, "reader", rules);
    const followed = await api.open("GET", `${ns.pods}/web/log?follow=true`);
    await once(followed, "readable");
    begun.pop().end("last\n");
    expect(await text(followed)).toBe("first\nlast\n");
    expect(await codeOf(api, "GET", `${NODES}/a/proxy/pods`)).toBe(403);
  });
});
