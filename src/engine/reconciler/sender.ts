import { LIMITS } from "../../meta/limits.ts";
import { StatusError } from "../../meta/status.ts";
import type { Call, Refusal, Reply } from "../../sdk/plan.ts";
import { withTimeout } from "../../sdk/waiting.ts";
import type { EventNote, Write } from "../../sdk/write.ts";
import { formatAddress } from "../address.ts";
import { commitBatch } from "../batch.ts";
import { outdatedPlan } from "../catalog/fences.ts";
import type { Basis, Batch, CommitResult } from "../protocol.ts";
import { writeWithCalls } from "../write/calls.ts";
import type { Decision } from "../write/decision.ts";
import { withGeneratedName } from "../write/names.ts";
import type { OwnObject } from "./own-object.ts";
import type { ReconcilerParts } from "./store.ts";

export interface Sent {
  refusal?: Refusal;
  /** There is more to do, or the reconciled object itself has changed. */
  again: boolean;
  /** Some write changed something. */
  changed: boolean;
  /** The status has landed, with the writes. */
  reported?: boolean;
}

/** This alarm has made too many calls, or is too deep in a chain of them. The writes that are left wait for a new one. */
export class AlarmSpent extends Error {}

/** Delivers a plan's writes. An outcome that stays unknown is thrown. */
export class Sender {
  readonly #parts: ReconcilerParts;
  readonly #ownObject: OwnObject | undefined;

  constructor(parts: ReconcilerParts, ownObject: OwnObject | undefined) {
    this.#parts = parts;
    this.#ownObject = ownObject;
  }

  /** If the writes are one batch, `status` goes in the same call. Otherwise it is left for `report`. */
  async send(
    basis: Basis,
    planned: readonly Write[] = [],
    events: readonly EventNote[] = [],
    status?: Write,
  ): Promise<Sent> {
    const { host, store } = this.#parts;
    const { plain, remote } = this.#firstPage(planned);
    const batch = { basis, writes: plain, events, takesWake: true };
    const {
      refusal,
      changed = false,
      sent: committed = 0,
      reported,
    } = plain.length > 0 || events.length > 0
      ? await this.#commit(batch, plain.length === planned.length ? status : undefined)
      : {};
    if (refusal) {
      const write = plain[refusal.index];
      if (!write) throw StatusError.from(refusal.status);
      return { refusal: { write, status: refusal.status }, again: false, changed };
    }
    if (committed < plain.length) return { again: true, changed };
    // Stored first, with their names chosen: reading cannot tell whether a write whose answer was lost will yet land.
    for (const [position, write] of remote.entries()) {
      store.set(`outbox/${String(position).padStart(4, "0")}`, { write: withGeneratedName(write, host.random), basis });
    }
    const sent = await this.drain();
    const again = sent.again || plain.length + remote.length < planned.length;
    return { refusal: sent.refusal, again, changed: changed || sent.changed, reported };
  }

  async #commit(batch: Batch, status: Write | undefined): Promise<CommitResult & { sent: number; reported: boolean }> {
    const { host, alarm, observer } = this.#parts;
    const own = this.#ownObject;
    const sendFirst = own && status && ((first: Batch) => own.commitWithStatus(first, status));
    const result = await commitBatch(host, observer, batch, { call: this.#call, sendFirst });
    if (result.woken) alarm.runSoon();
    return { ...result, reported: result.published?.answer === "accepted" };
  }

  /** Sends the stored writes in order until each is answered. A refusal drops those after it. */
  async drain(): Promise<Sent> {
    const { store, observer } = this.#parts;
    const sent: Sent = { again: false, changed: false };
    for (const key of store.outbox()) {
      const entry = store.get(key);
      if (entry && !sent.refusal) {
        try {
          const { own, outcome, object } = await this.#deliver(entry.write, entry.basis);
          observer.wrote(Number(object.metadata.resourceVersion));
          sent.changed ||= outcome !== "unchanged";
          sent.again ||= own && outcome !== "unchanged";
        } catch (error) {
          if (!(error instanceof StatusError)) throw error;
          // The cause may be an earlier copy of this same write.
          observer.doubt();
          sent.refusal = { write: entry.write, status: error.status };
        }
      }
      store.setLater(key, undefined);
    }
    return sent;
  }

  /** Sends one write to the Reconciler where its object lives, which may be this one. */
  async #deliver(write: Write, basis: Basis): Promise<Decision & { own: boolean }> {
    const { host, registry, address, spending } = this.#parts;
    const { resource, namespace, name } = write.key;
    const controller = registry.controllerFor(resource)?.name;
    if (!controller) throw outdatedPlan(`${resource} no longer have a controller`);
    const target = { cluster: address.cluster, controller, namespace, name };
    const own = formatAddress(target) === formatAddress(address) ? this.#ownObject : undefined;
    const decision = await writeWithCalls((progress) => {
      if (own) return own.write(write, { basis, progress });
      if (host.peers.tooDeep || spending.calls++ > LIMITS.alarms.maxCalls) throw new AlarmSpent();
      const answer = host.peers.reconciler(target).write(write, { basis, progress });
      return withTimeout(host, LIMITS.reconcile.callTimeoutMs, answer);
    }, this.#call);
    return { ...decision, own: own !== undefined };
  }

  /** Writes the reconciled object's status. Says whether that changed it. */
  async report({ observationId }: Basis, write: Write): Promise<boolean> {
    const own = this.#ownObject;
    return (
      own !== undefined &&
      (await writeWithCalls((progress) => own.write(write, { progress }, { observationId }), this.#call)).outcome !==
        "unchanged"
    );
  }

  readonly #call = (call: Call): Promise<Reply> => {
    const { host, address, spending } = this.#parts;
    spending.calls++;
    return host.caller(call, address.cluster);
  };

  #firstPage(planned: readonly Write[]): { plain: Write[]; remote: Write[] } {
    const { writesPerPlan, remoteWritesPerPlan, planBytes } = LIMITS.reconcile;
    const [plain, remote]: [Write[], Write[]] = [[], []];
    let [bytes, writeBytes] = [0, 0];
    for (const [at, write] of planned.slice(0, writesPerPlan).entries()) {
      if (bytes >= planBytes || remote.length >= remoteWritesPerPlan) break;
      // A batch of Pods repeats one write.
      if (write !== planned[at - 1]) writeBytes = JSON.stringify(write).length;
      bytes += writeBytes;
      (this.#parts.registry.controllerFor(write.key.resource) ? remote : plain).push(write);
    }
    return { plain, remote };
  }
}
