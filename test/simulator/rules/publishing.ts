import { builtIn } from "../../../src/built-in.ts";
import { ClusterClient } from "../../../src/engine/cluster-client.ts";
import { Deployment } from "../../../src/kinds/apps/deployment.ts";
import { ConfigMap } from "../../../src/kinds/core/config-map.ts";
import { Namespace } from "../../../src/kinds/core/namespace.ts";
import { create } from "../../../src/sdk/write.ts";
import { checkEqual } from "../chaos/check.ts";
import { observationBy, publishOf, wakeOf } from "./calls.ts";
import { pods } from "./objects.ts";

const PUBLISH = publishOf(Deployment);
const WITHOUT_DEPLOYMENT_CONTROLLER = [
  { kinds: [Deployment] },
  ...builtIn.map((e) => ({ ...e, controllers: e.controllers?.filter((controller) => controller.for !== Deployment) })),
];

/** A Deployment is created and deleted. Returns the create's publish, of which a copy can still arrive. */
async function createAndDelete({ user, hold, rest }) {
  user.create(Deployment, "web", pods(0));
  const publish = await hold(PUBLISH);
  await publish.deliver();
  publish.answer();
  await rest();
  user.delete(Deployment, "web");
  await rest();
  return publish;
}

/** A create is refused, for its namespace does not exist. Returns its publish. */
async function createInMissingNamespace({ user, hold, rest }) {
  user.create(Deployment, "team/web", pods(0));
  const publish = await hold(PUBLISH);
  await publish.deliver();
  publish.answer();
  await rest();
  return publish;
}

export const PUBLISHING = [
  {
    rule: "a pending write is settled before anything else",
    edits: [
      [
        "if (pending) await this.#awaitVerdict(pending, this.#parts.catalog.publish({ ...pending, settles: true }));",
        'if (pending) this.#parts.store.set("pending", undefined);',
      ],
    ],
    breaks: [4, /the status of Deployment web is stale/],
    async schedule({ user, hold, crash, rest }) {
      user.create(Deployment, "web", pods(0));
      await rest();
      user.patch(Deployment, "web", pods(1));
      const publish = await hold(PUBLISH);
      crash(Deployment);
      await rest();
      await publish.deliver();
    },
  },
  {
    rule: "settling a write outdates the statuses that were sent after it",
    edits: [["if (publication.settles)", "if (false)"]],
    breaks: [1, /a get is behind a list/],
    async schedule({ cluster, user, hold, block, crash, rest }) {
      user.create(Deployment, "web", pods(0));
      await rest();
      user.patch(Deployment, "web", { spec: { paused: true } });
      const write = await hold(PUBLISH);
      await write.deliver();
      write.answer();
      const status = await hold(PUBLISH);
      crash(Deployment);
      // The run that would send the status again has yet to start.
      const unblock = block(observationBy(Deployment));
      await cluster.get(Deployment, "web");
      await status.deliver();
      const [listed] = await cluster.list(Deployment);
      checkEqual(1, await cluster.get(Deployment, "web"), listed, "a get is behind a list");
      unblock();
    },
  },
  {
    rule: "the alarm is armed before a write is published",
    edits: [["beforePublishing?.();", ""]],
    breaks: [4, /the status of Deployment web is stale/],
    async schedule({ user, hold, crash }) {
      user.create(Deployment, "web", pods(1));
      const publish = await hold(PUBLISH);
      crash(Deployment);
      await publish.deliver();
    },
  },
  {
    rule: "a repeated publish gets its first verdict",
    edits: [["last?.writeId === writeId", "false"]],
    breaks: [1, /was refused, and landed all the same/],
    async schedule({ user, hold }) {
      user.create(Deployment, "web", pods(0));
      const publish = await hold(PUBLISH);
      await publish.deliver();
      await publish.deliver();
      publish.answer();
    },
  },
  {
    rule: "a publish based before the name's last verdict is refused",
    edits: [["isOutdated(data, publication.basedOnRevision, last?.revision)", "false"]],
    breaks: [1, /landed twice/],
    async schedule(stage) {
      const publish = await createAndDelete(stage);
      await publish.deliver();
    },
  },
  {
    rule: "a publish based before the log's floor is refused",
    edits: [["|| revision < store.floorRevision ||", "||"]],
    breaks: [1, /landed twice/],
    limits: { logChanges: 3, compactionChanges: 1 },
    async schedule(stage) {
      const publish = await createAndDelete(stage);
      // The log moves on, and the last write on the name is forgotten with it.
      for (const name of ["a", "b", "c", "d"]) stage.user.create(ConfigMap, name);
      await stage.rest();
      await publish.deliver();
    },
  },
  {
    rule: "a new cluster's revisions start above those of any deleted one",
    edits: [["if (firstRevision > 0)", "if (false)"]],
    breaks: [3, /a new cluster holds objects of the deleted one/],
    async schedule({ cluster, hold, rest }) {
      const { registry, peers } = cluster.client;
      const other = new ClusterClient("other", registry, peers, cluster.world.random.next);
      const metadata = { namespace: "default", name: "web" };
      await cluster.run(other.catalog.create());
      await rest();
      void other.write(create(Deployment, { metadata, ...pods(0) }));
      const publish = await hold(PUBLISH);
      await publish.deliver();
      publish.answer();
      await rest();

      await cluster.run(other.catalog.destroy());
      await rest();
      await cluster.run(other.catalog.create());
      await rest();
      await publish.deliver();
      const { length } = await cluster.run(other.list(Deployment));
      checkEqual(3, length, 0, "a new cluster holds objects of the deleted one");
    },
  },
  {
    rule: "a publish replaces only the version that its Reconciler knew",
    edits: [["before?.metadata.resourceVersion !== publication.previousResourceVersion", "false"]],
    breaks: [1, /an acknowledged write was undone/],
    async schedule({ cluster, user, block, deploy, settle, rest }) {
      user.create(Deployment, "web", pods(0));
      await rest();
      // Under a release without its controller, the Deployment changes in the Catalog alone.
      deploy(WITHOUT_DEPLOYMENT_CONTROLLER);
      const key = { resource: Deployment.id, namespace: "default", name: "web" };
      const pause = { verb: "patch", key, patchType: "merge", patch: { spec: { paused: true } } };
      await cluster.run(cluster.client.catalog.write(pause));
      await rest();

      // The controller is back, and a write reaches the Reconciler before it has caught up.
      deploy(builtIn);
      const unblock = block(wakeOf(Deployment));
      user.patch(Deployment, "web");
      await settle();
      unblock();
      checkEqual(1, (await cluster.get(Deployment, "web")).spec.paused, true, "an acknowledged write was undone");
    },
  },
  {
    rule: "a Reconciler refuses nothing because it presumes that its name is free",
    edits: [["current === presumed ? unlessRefused(decide) : decide()", "decide()"]],
    breaks: [1, /a write missed an acknowledged one/],
    async schedule({ cluster, block, deploy, rest }) {
      deploy(WITHOUT_DEPLOYMENT_CONTROLLER);
      const metadata = { namespace: "default", name: "web" };
      await cluster.run(cluster.client.catalog.write(create(Deployment, { metadata, ...pods(0) })));
      await cluster.apply({ apiVersion: "v1", kind: "ConfigMap", metadata });
      await rest();

      deploy(builtIn);
      const unblock = block(wakeOf(Deployment));
      const patched = await cluster.patch(Deployment, "web", { spec: { paused: true } }).catch(() => undefined);
      unblock();
      checkEqual(1, patched?.spec.paused, true, "a write missed an acknowledged one");
    },
  },
  {
    rule: "a refusal is a verdict too",
    edits: [
      ["rememberWithoutChange(cluster, subject, { writeId, answer: JSON.stringify(answer), observedRevision });", ""],
    ],
    breaks: [1, /was refused, and landed all the same/],
    async schedule(stage) {
      const publish = await createInMissingNamespace(stage);
      stage.user.create(Namespace, "team");
      await stage.rest();
      await publish.deliver();
    },
  },
  {
    rule: "a refusal takes a revision, so that it outdates earlier publishes",
    edits: [["data.store.spendRevision(); saveLastWrite(data, subject,", "saveLastWrite(data, subject,"]],
    breaks: [1, /was refused, and landed all the same/],
    async schedule(stage) {
      const first = await createInMissingNamespace(stage);
      // This verdict replaces the first one.
      await createInMissingNamespace(stage);
      stage.user.create(Namespace, "team");
      await stage.rest();
      await first.deliver();
    },
  },
];
