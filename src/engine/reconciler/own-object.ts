import type { Kind } from "../../kinds/kind.ts";
import { newUid } from "../../meta/identity.ts";
import { LIMITS } from "../../meta/limits.ts";
import type { KubeObject, ObjectKey } from "../../meta/object.ts";
import { conflict, StatusError } from "../../meta/status.ts";
import { Turns, withTimeout } from "../../sdk/waiting.ts";
import type { Write } from "../../sdk/write.ts";
import { sendBatch } from "../batch.ts";
import type { Batch, CommitResult, Publication, PublishResult, Snapshot, Writer } from "../protocol.ts";
import { atRevision, upToDate } from "../stored.ts";
import { checkSize } from "../write/body.ts";
import { resume, type Unfinished } from "../write/calls.ts";
import type { Decision, WriteContext } from "../write/decision.ts";
import { prepare, requestOf } from "../write/prepare.ts";
import { withManagedFields } from "../write/tracking.ts";
import { validate } from "../write/validation.ts";
import type { ReconcilerParts } from "./store.ts";

const PUBLISH_TRIES = 5;

type Decided = Decision & { unvalidated?: true };

interface WriteOptions {
  /** Called with the write stored as pending: the place to arm the alarm. */
  beforePublishing?: () => void;
  /** For a status, which starts no run by itself: the observation that it was made from. */
  observationId?: number;
}

/**
 * Where one object lives. A write is stored as pending, published to the Catalog, and only then recorded and
 * answered. Whatever is still pending after a crash or a lost answer is settled before anything else is done. Of the
 * statuses that one alarm writes, at most the first is stored as pending.
 */
export class OwnObject {
  readonly #parts: ReconcilerParts;
  readonly #kind: Kind;
  readonly #key: ObjectKey;
  readonly #turns: Turns;
  /** Rises with each change of the store, so that an answer that was overtaken is not recorded. */
  #epoch = 0;

  constructor(parts: ReconcilerParts, kind: Kind) {
    this.#parts = parts;
    this.#kind = kind;
    this.#key = { resource: kind.id, namespace: parts.address.namespace, name: parts.address.name };
    this.#turns = new Turns(parts.host);
  }

  get(): Promise<KubeObject | undefined> {
    return this.#turns.take(async () => (await this.#current()).object);
  }

  settle(): Promise<void> {
    return this.#turns.take(() => this.#settle());
  }

  write(
    write: Write,
    writer: Writer,
    { beforePublishing, observationId }: WriteOptions = {},
  ): Promise<Decision | Unfinished> {
    const { address, host, store, catalog } = this.#parts;
    return this.#turns.take(async () => {
      for (let tries = 0; tries < PUBLISH_TRIES; tries++) {
        const presumed = tries === 0 ? presumedBy(writer) : undefined;
        const current = await this.#current(presumed);
        if (store.get("pending")) continue;
        const { progress, ...context } = resume(host, writer.progress);
        const decide = (): Decided => this.#decide(current.object, write, context);
        const decided = current === presumed ? unlessRefused(decide) : decide();
        // Only the Catalog can confirm what was presumed, so no answer is given here on the strength of it.
        if (!decided || (current === presumed && decided.outcome !== "created")) continue;
        const { unvalidated, ...decision } = decided;
        if (decision.outcome === "unchanged") return decision;
        const publication = { ...this.#publicationOf(current, write, decision, writer), unvalidated };
        if (!write.dryRun) {
          this.#storePending(publication, observationId !== undefined);
          beforePublishing?.();
        }
        const wanted = write.dryRun ? undefined : { address, observationId };
        const answered = catalog.publish(publication, progress, wanted);
        const { answer, object, revision, calls, warnings = [] } = await this.#awaitVerdict(publication, answered);
        if (calls) return { outcome: "callsNeeded", calls, progress };
        if (answer === "stale") continue;
        if (answer !== "accepted") throw StatusError.from(answer);
        // A mutating step may have undone all that the write changed.
        const isUndone =
          !write.dryRun && object && object.metadata.resourceVersion === publication.previousResourceVersion;
        return {
          outcome: isUndone ? "unchanged" : decision.outcome,
          object: object ?? atRevision(decision.object, revision),
          warnings: [...new Set([...decision.warnings, ...warnings])],
        };
      }
      throw conflict(this.#kind, this.#key.name, "the object kept changing; please try again");
    });
  }

  /** Sends a batch and a status in one call. A status that cannot be published as it is, is left out. */
  commitWithStatus(batch: Batch, write: Write): Promise<CommitResult> {
    const { host, store } = this.#parts;
    return this.#turns.take(async () => {
      const current = await this.#current();
      const decision = unlessRefused(() => this.#decide(current.object, write, resume(host)));
      if (decision?.outcome !== "updated" || decision.unvalidated || store.get("pending"))
        return sendBatch(host, batch);
      const publication = { ...this.#publicationOf(current, write, decision), needsBatch: true };
      this.#storePending(publication, true);
      const epoch = this.#epoch;
      const result = await sendBatch(host, batch, publication);
      if (result.published && epoch === this.#epoch) await this.#record(result.published);
      return result;
    });
  }

  #publicationOf(current: Snapshot, write: Write, decision: Decision, { user, basis }: Writer = {}): Publication {
    return {
      writeId: newUid(this.#parts.host.random),
      basedOnRevision: current.revision,
      previousResourceVersion: current.object?.metadata.resourceVersion,
      key: this.#key,
      object: decision.object,
      removed: decision.outcome === "removed",
      dryRun: write.dryRun,
      request: { ...requestOf(write), user },
      basis,
      events: write.events,
    };
  }

  /**
   * A status that a crash loses is made again. It needs no commit of its own while an earlier write is still stored as
   * pending, because settling that one either learns of the status or keeps it from landing.
   */
  #storePending(publication: Publication, isStatus: boolean): void {
    const { store } = this.#parts;
    this.#epoch++;
    if (isStatus && store.hasRow("pending")) store.setLater("pending", publication);
    else store.set("pending", publication);
  }

  /** An object that breaks its kind's rules is refused here, unless a mutating step in the Catalog might mend it. */
  #decide(current: KubeObject | undefined, write: Write, context: WriteContext): Decided {
    const proposal = prepare(this.#kind, current, write, context);
    try {
      return validate(this.#kind, current, proposal);
    } catch (error) {
      const isInvalid = error instanceof StatusError && error.status.reason === "Invalid";
      if (!isInvalid || !this.#parts.registry.admissionsFor(this.#kind.id).some((step) => step.mutate)) throw error;
      const object = withManagedFields(proposal.object, proposal.managedFields());
      checkSize(object);
      return { outcome: current ? "updated" : "created", object, warnings: proposal.warnings, unvalidated: true };
    }
  }

  /** Catches up if the Catalog holds something else, as after a restore, or when a kind first gets a controller. */
  agreeWith(published: KubeObject | undefined): Promise<void> {
    const { store } = this.#parts;
    return this.#turns.take(async () => {
      await this.#settle();
      if (published && store.get("current")?.object?.metadata.resourceVersion === published.metadata.resourceVersion)
        return;
      const epoch = this.#epoch;
      const snapshot = await this.#lookUp().catch(ifClusterIsGone({ object: undefined, revision: 0 }));
      if (epoch === this.#epoch) await this.#record(snapshot);
    });
  }

  erase(): Promise<void> {
    return this.#turns.take(() => this.#record({ object: undefined, revision: 0 }));
  }

  async #current(presumed?: Snapshot): Promise<Snapshot> {
    await this.#settle();
    const stored = this.#parts.store.get("current");
    return stored?.object ? { ...stored, object: upToDate(this.#kind, stored.object) } : (presumed ?? this.#lookUp());
  }

  async #settle(): Promise<void> {
    const pending = this.#parts.store.get("pending");
    if (pending) await this.#awaitVerdict(pending, this.#parts.catalog.publish({ ...pending, settles: true }));
  }

  async #awaitVerdict(publication: Publication, answered: Promise<PublishResult>): Promise<PublishResult> {
    const { host, observer } = this.#parts;
    const epoch = this.#epoch;
    const result = await withTimeout(host, LIMITS.reconcile.callTimeoutMs, answered).catch(
      ifClusterIsGone<PublishResult>({ answer: "stale", object: undefined, revision: 0 }),
    );
    observer.answered(result);
    // Another turn settled this write meanwhile, and may have had a different answer.
    if (epoch !== this.#epoch) throw new Error("the answer to a write came too late to be sure of");
    if (!publication.dryRun || result.answer === "stale") await this.#record(result);
    return result;
  }

  #lookUp(): Promise<Snapshot> {
    const { host, catalog } = this.#parts;
    return withTimeout(host, LIMITS.reconcile.callTimeoutMs, catalog.lookup(this.#key));
  }

  async #record({ object, revision }: Snapshot): Promise<void> {
    const { store } = this.#parts;
    this.#epoch++;
    if (!object) return store.deleteAll();
    // Until the alarm handler stores this, the pending write on disk leads to the same answer.
    store.setLater("pending", undefined);
    store.setLater("current", { object, revision });
  }
}

/**
 * A Reconciler that holds nothing is nearly always a new one, so it presumes that its name is free, and saves a call.
 * If the name is taken, or has been used since this revision, the publish is stale like any other.
 */
function presumedBy({ basis, seenRevision, progress }: Writer): Snapshot | undefined {
  const revision = basis?.revision ?? seenRevision;
  // A write that comes back with replies has used the name itself.
  return revision === undefined || progress ? undefined : { object: undefined, revision };
}

function unlessRefused(decide: () => Decided): Decided | undefined {
  try {
    return decide();
  } catch (error) {
    if (error instanceof StatusError) return undefined;
    throw error;
  }
}

function ifClusterIsGone<Answer>(answer: Answer): (error: unknown) => Answer {
  return (error) => {
    if (error instanceof StatusError && error.status.reason === "NotFound") return answer;
    throw error;
  };
}
