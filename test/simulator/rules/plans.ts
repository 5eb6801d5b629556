import { builtIn } from "../../../src/built-in.ts";
import { Deployment } from "../../../src/kinds/apps/deployment.ts";
import { ReplicaSet } from "../../../src/kinds/apps/replica-set.ts";
import { MachineSet } from "../../../src/kinds/cluster-api/machine-set.ts";
import { ConfigMap } from "../../../src/kinds/core/config-map.ts";
import { Pod } from "../../../src/kinds/core/pod.ts";
import { SimulatedMachineTemplate } from "../../../src/kinds/infrastructure/simulated-machine.ts";
import { check } from "../chaos/check.ts";
import { MACHINE_WRITE, observationBy, POD_BATCH, SET_WRITE, writeOf } from "./calls.ts";
import { copier, machinePool, pods } from "./objects.ts";

const COPY = writeOf(copier.name, Deployment);

/** A MachineSet wants one Machine. Its create is interrupted and sent again, and the first one arrives just before. */
async function createMachineTwice({ user, hold, rest }, interrupt) {
  user.create(SimulatedMachineTemplate, "v1", { spec: { template: { spec: {} } } });
  await rest();
  user.create(MachineSet, "pool", machinePool(1));
  const first = await hold(MACHINE_WRITE);
  interrupt(first);
  const second = await hold(MACHINE_WRITE);
  await first.deliver();
  await second.deliver();
  second.answer();
}

/** A ReplicaSet gives up on its batch, and makes no other plan until that has arrived after all. */
async function abandonBatch({ hold, block }) {
  const batch = await hold(POD_BATCH);
  const unblock = block(observationBy(ReplicaSet));
  batch.breakOff();
  return { deliver: () => batch.deliver().finally(unblock) };
}

export const PLANS = [
  {
    rule: "a status that comes with a batch is published only if the batch lands",
    edits: [["publication.needsBatch && !batchHasLanded", "false"]],
    breaks: [3, /web reports 2 Pods, and has 0/],
    async schedule({ cluster, user, hold }) {
      cluster.onChange(({ kind, object: { status } }) => {
        const { length } = cluster.history.all(Pod);
        if (kind === ReplicaSet)
          check(3, status.replicas <= length, `web reports ${status.replicas} Pods, and has ${length}`);
      });
      user.create(ReplicaSet, "web", pods(2));
      // The status is then still pending, and is sent again by itself.
      (await hold(POD_BATCH)).breakOff();
    },
  },
  {
    rule: "a batch lands only if no other has since it observed",
    edits: [
      ["isOutdated(data, basis.revision, lastWrite(data, sender)?.revision)", "false"],
      ["saveLastWrite(data, sender, { observedRevision: basis.revision });", ""],
    ],
    breaks: [3, /web wants 2 Pods, and made one more/],
    async schedule({ user, hold, rest }) {
      user.create(ReplicaSet, "web", pods(2));
      const batch = await hold(POD_BATCH);
      batch.breakOff();
      await rest();
      await batch.deliver();
    },
  },
  {
    rule: "a batch holds only while its owner has the uid that was observed",
    edits: [
      [
        "if (!owner) return; const { reference, generation, deleting }",
        "return; const { reference, generation, deleting }",
      ],
      ["now.metadata.uid === reference.uid &&", ""],
    ],
    breaks: [3, /was claimed by an owner that is going/],
    async schedule(stage) {
      const { user, settle } = stage;
      user.create(ReplicaSet, "web", pods(1));
      const batch = await abandonBatch(stage);
      user.delete(ReplicaSet, "web");
      await settle();
      user.create(ReplicaSet, "web", pods(0));
      await settle();
      await batch.deliver();
    },
  },
  {
    rule: "a batch holds only while its owner has the generation that was observed",
    edits: [["!isEdited &&", ""]],
    breaks: [3, /web wants 1 Pods, and made one more/],
    async schedule(stage) {
      const { user, settle } = stage;
      user.create(ReplicaSet, "web", pods(2));
      const batch = await abandonBatch(stage);
      user.patch(ReplicaSet, "web", { spec: { replicas: 1 } });
      await settle();
      await batch.deliver();
    },
  },
  {
    rule: "a batch holds only while its owner's deletion has not begun",
    edits: [["&& isDeleting(now) === deleting", ""]],
    breaks: [3, /was claimed by an owner that is going/],
    async schedule(stage) {
      const { cluster, user, deploy, settle } = stage;
      // A deletion raises the generation, so this matters only to a kind that has none.
      const uncounted = { ...ReplicaSet, generation: "none" };
      deploy(
        builtIn.map(({ kinds, controllers, ...rest }) => ({
          ...rest,
          kinds: kinds?.filter((kind) => kind !== ReplicaSet),
          controllers: controllers?.map((one) => (one.for === ReplicaSet ? { ...one, for: uncounted } : one)),
        })),
      );
      const setFinalizers = (finalizers) => cluster.patch(ReplicaSet, "web", { metadata: { finalizers } });
      user.create(ReplicaSet, "web", pods(1));
      const batch = await abandonBatch(stage);
      await setFinalizers(["example.com/slow"]);
      user.delete(ReplicaSet, "web");
      await settle();
      await batch.deliver();
      await setFinalizers(null);
    },
  },
  {
    rule: "a write to another Reconciler holds only while its owner is as it was observed",
    edits: [["void { checkOwner(data, basis);", "void {"]],
    breaks: [3, /was claimed by an owner that is going/],
    async schedule({ user, hold, settle }) {
      user.create(Deployment, "web", pods(1));
      const write = await hold(SET_WRITE);
      user.delete(Deployment, "web");
      await settle();
      await write.deliver();
    },
  },
  {
    rule: "a write to another Reconciler is refused once one from a later plan has landed",
    edits: [
      ["isOutdated(data, basis.revision, lastWrite(data, formatAddress(basis.address))?.observedRevision)", "false"],
      ["if (basis) saveLastWrite(data, formatAddress(basis.address), { observedRevision: basis.revision });", ""],
    ],
    breaks: [1, /write first landed twice/],
    extension: { controllers: [copier] },
    async schedule({ user, hold, rest }) {
      user.create(Deployment, "web", pods(0));
      await rest();
      user.create(ConfigMap, "web", { data: { mark: "first" } });
      const write = await hold(COPY);
      write.breakOff();
      await rest();
      user.patch(ConfigMap, "web", { data: { mark: "second" } });
      await rest();
      await write.deliver();
    },
  },
  {
    rule: "a plan's create is refused if the name has been used since it observed",
    edits: [["isOutdated(data, basis.revision, usedRevision)", "false"]],
    breaks: [1, /write first landed twice/],
    extension: { controllers: [copier] },
    async schedule({ user, hold, rest }) {
      user.create(ConfigMap, "web", { data: { mark: "first" } });
      const write = await hold(COPY);
      write.breakOff();
      await rest();
      user.delete(Deployment, "web");
      await rest();
      await write.deliver();
    },
  },
  {
    rule: "a write to another Reconciler is stored first, and sent again before the next plan",
    edits: [
      ["store.set(`outbox/", "store.setLater(`outbox/"],
      ["await sender.drain();", ""],
    ],
    breaks: [3, /pool wants 1 Machines, and made one more/],
    schedule: (stage) => createMachineTwice(stage, () => stage.crash(MachineSet)),
  },
  {
    rule: "a write to another Reconciler is kept until it is answered",
    edits: [
      [
        "await this.#deliver(entry.write, entry.basis)",
        "await this.#deliver(entry.write, entry.basis).finally(() => store.set(key))",
      ],
    ],
    breaks: [3, /pool wants 1 Machines, and made one more/],
    schedule: (stage) => createMachineTwice(stage, (write) => write.breakOff()),
  },
];
