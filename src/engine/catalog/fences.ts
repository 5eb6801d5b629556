import { LIMITS } from "../../meta/limits.ts";
import { isDeleting, type ObjectKey } from "../../meta/object.ts";
import { StatusError } from "../../meta/status.ts";
import type { Controller, KeyedController } from "../../sdk/controller.ts";
import { referenceTo } from "../../sdk/write.ts";
import { formatAddress } from "../address.ts";
import type { Basis, Batch, CommitResult, Publication, PublishResult } from "../protocol.ts";
import { formatKey } from "../stored.ts";
import type { Progress } from "../write/calls.ts";
import { changeOf, decideWithSteps } from "../write/decide.ts";
import { settled } from "../write/prepare.ts";
import type { OpenCluster } from "./cluster.ts";
import type { ClusterData } from "./objects.ts";
import { stepContext } from "./transaction.ts";

// A call whose answer was lost may still land, at any time. So the Catalog remembers the last write to each name and
// by each controller, and refuses a write that was decided without knowing of it. Such a check is called a fence.

interface LastWrite {
  revision: number;
  /** For a controller: the revision that it had observed. For a name: when it was last used, if that was earlier. */
  observedRevision: number | null;
  /** For a name: which write it was, and its answer as JSON unless it was accepted. */
  writeId: string | null;
  answer: string | null;
}

/** Undoes a batch in which some writes wait for calls. */
class Waiting extends Error {}

/**
 * Carries out a plan's writes to plain kinds, as one transaction. It lands only if no other write of the same
 * controller has landed since it observed: so of a batch and its retry, at most one does.
 */
export function commit(cluster: OpenCluster, { basis, writes, events, progress, takesWake }: Batch): CommitResult {
  const { data } = cluster;
  const sender = formatAddress(basis.address);
  const source = basis.address.controller;
  const unfinished: CommitResult["unfinished"] = [];
  let index = 0;
  const written = new Set<string>();
  try {
    return cluster.transact((transaction) => {
      if (isOutdated(data, basis.revision, lastWrite(data, sender)?.revision)) {
        throw outdatedPlan("another of this controller's has landed since");
      }
      checkOwner(data, basis);
      for (const write of writes) {
        if (data.registry.controllerFor(write.key.resource))
          throw outdatedPlan(`${write.key.resource} have a controller`);
        const result = transaction.write(write, { progress: progress?.[index] });
        // A call about the second write to one object would hold the first one's revision, which differs in each try.
        if (result.outcome === "callsNeeded" && write.key.name && written.has(formatKey(write.key))) break;
        written.add(formatKey(write.key));
        if (result.outcome === "callsNeeded") unfinished.push({ ...result, index });
        else if (result.outcome !== "unchanged")
          transaction.record(write.events, source, basis.owner?.reference, result.object);
        index++;
        if (unfinished.length === LIMITS.admission.waitingWrites) break;
      }
      if (unfinished.length > 0) throw new Waiting();
      transaction.record(events, source, basis.owner?.reference);
      const changed = transaction.changes.length > 0;
      if (!changed && transaction.events.length + transaction.createdEvents.length === 0)
        return { changed, taken: index };
      if (!changed) data.store.spendRevision();
      saveLastWrite(data, sender, { observedRevision: basis.revision });
      // A late batch can land after a newer run that found nothing to do. Its controller must then look again.
      const mayBeLate = !cluster.observations.isLatest(basis.address, basis.observationId);
      if (mayBeLate) transaction.wake([basis.address]);
      const woken = takesWake && !mayBeLate && cluster.wakes.handOver(sender, transaction.wakes);
      return { changed, taken: index, woken };
    });
  } catch (error) {
    // A later write may have been refused only because one that waits was left out.
    if (unfinished.length > 0) return { unfinished, taken: error instanceof Waiting ? index : undefined };
    if (error instanceof StatusError) return { refusal: { index, status: error.status } };
    throw error;
  }
}

export function hasLanded({ writes }: Batch, { taken, unfinished }: CommitResult): boolean {
  return !unfinished && taken === writes.length;
}

/** Takes in a Reconciler's write to its own object. However often and however late it comes, it has one result. */
export function publish(
  cluster: OpenCluster,
  publication: Publication,
  { progress, batchHasLanded }: { progress?: Progress; batchHasLanded?: boolean },
): PublishResult {
  const { data } = cluster;
  const { key, writeId, basis, dryRun, request, object, removed, unvalidated } = publication;
  const subject = formatKey(key);
  const last = lastWrite(data, subject);
  const usedRevision = lastUseIn(last);
  const before = data.store.get(key);
  const unchanged = (answer: PublishResult["answer"]): PublishResult => ({
    answer,
    object: before,
    revision: data.store.revision,
  });
  // A write that changed nothing is remembered too: a copy of this call must not land later, when the cause has passed.
  const remembered = (answer: PublishResult["answer"], observedRevision?: number): PublishResult => {
    if (dryRun) return unchanged(answer);
    rememberWithoutChange(cluster, subject, { writeId, answer: JSON.stringify(answer), observedRevision });
    return unchanged(answer);
  };

  if (last?.writeId === writeId) return unchanged(last.answer === null ? "accepted" : JSON.parse(last.answer));
  if (isOutdated(data, publication.basedOnRevision, last?.revision)) return unchanged("stale");
  if (before?.metadata.resourceVersion !== publication.previousResourceVersion) return unchanged("stale");
  if (publication.needsBatch && !batchHasLanded) return remembered("stale");

  try {
    cluster.checkActive();
    if (basis) checkBasis(data, basis, before ? 0 : usedRevision);
    const kind = data.kinds.require(key.resource);
    const outcome = unvalidated ? undefined : removed ? "removed" : before ? "updated" : "created";
    const steps = stepContext(data, kind, {
      user: request.user,
      dryRun,
      replies: progress?.replies,
      nowMs: progress?.nowMs,
    });
    const decision = decideWithSteps(kind, before, settled(request, { outcome, object, warnings: [] }), steps);
    if (decision.outcome === "callsNeeded") return { ...remembered("stale", usedRevision), calls: decision.calls };
    const { warnings } = decision;
    if (decision.outcome === "unchanged") return { ...remembered("accepted"), warnings };
    const change = changeOf(kind, before, decision.object, decision.outcome === "removed");
    const stored = dryRun
      ? change.object
      : cluster.transact((transaction) => {
          const stored = transaction.store(change, writeId);
          const source = basis?.address.controller ?? data.registry.controllerFor(key.resource)?.name ?? "";
          transaction.record(publication.events, source, basis?.owner?.reference ?? referenceTo(stored), stored);
          if (basis) saveLastWrite(data, formatAddress(basis.address), { observedRevision: basis.revision });
          if (basis && mayTrailRunInCatalog(cluster, basis)) transaction.wake([basis.address]);
          return stored;
        });
    return { answer: "accepted", object: change.after && stored, revision: data.store.revision, warnings };
  } catch (error) {
    if (error instanceof StatusError) return remembered(error.status);
    throw error;
  }
}

/** Refuses from now on every publish to this name that is already on its way. Returns the revision to base the next on. */
export function outdatePublishes(cluster: OpenCluster, key: ObjectKey): number {
  const { data } = cluster;
  const subject = formatKey(key);
  const last = lastWrite(data, subject);
  rememberWithoutChange(cluster, subject, { ...last, observedRevision: lastUseIn(last) });
  return data.store.revision;
}

function rememberWithoutChange({ data, transact }: OpenCluster, subject: string, write: Partial<LastWrite>): void {
  transact(() => {
    data.store.spendRevision();
    saveLastWrite(data, subject, write);
  });
}

function lastUseIn(last: LastWrite | undefined): number {
  return last?.observedRevision ?? last?.revision ?? 0;
}

/** A run in the Catalog does not wait for the Reconciler's writes, and has used up the wake that would correct them. */
function mayTrailRunInCatalog({ data, observations }: OpenCluster, { address, observationId }: Basis): boolean {
  const controller = data.registry.controllers.get(address.controller);
  return runsInCatalog(controller) && !observations.isLatest(address, observationId);
}

export function runsInCatalog(controller: Controller | undefined): controller is KeyedController {
  return controller !== undefined && !("for" in controller) && controller.runsInCatalog === true;
}

/** For a create, `usedRevision` is that of the last write to the name, so that a late retry cannot bring back a deleted object. */
function checkBasis(data: ClusterData, basis: Basis, usedRevision: number): void {
  checkOwner(data, basis);
  if (isOutdated(data, basis.revision, lastWrite(data, formatAddress(basis.address))?.observedRevision)) {
    throw outdatedPlan("a later one of this controller's has landed");
  }
  if (isOutdated(data, basis.revision, usedRevision)) throw outdatedPlan("the name has been used since");
}

/** A plan holds only while the object that it was made for is as it was observed. */
function checkOwner({ kinds, store }: ClusterData, { owner }: Basis): void {
  if (!owner) return;
  const { reference, generation, deleting } = owner;
  const resource = kinds.byReference(reference)?.id ?? "";
  const now = store.getShared({ resource, namespace: reference.namespace ?? "", name: reference.name })?.object;
  const isEdited = generation !== undefined && now?.metadata.generation !== generation;
  const same = now && now.metadata.uid === reference.uid && !isEdited && isDeleting(now) === deleting;
  if (!same) throw outdatedPlan(`${reference.kind} ${reference.name} has changed`);
}

/** Whether something decided at `revision` could have missed a write. Those below the log's floor are forgotten. */
function isOutdated({ store }: ClusterData, revision: number, lastRevision: number | null | undefined): boolean {
  return revision < (lastRevision ?? 0) || revision < store.floorRevision || revision > store.revision;
}

export function outdatedPlan(cause: string): StatusError {
  return new StatusError("Conflict", `the plan is out of date: ${cause}`);
}

/** The subject is an object's key, or the address of a controller that wrote. */
function lastWrite({ store }: ClusterData, subject: string): LastWrite | undefined {
  const buffered = store.buffer.get("verdicts", subject);
  if (buffered) {
    const [, revision, observedRevision, writeId, answer] = buffered;
    return { revision, observedRevision, writeId, answer };
  }
  const statement =
    "SELECT revision, observed_revision AS observedRevision, write_id AS writeId, answer FROM verdicts WHERE subject = ?";
  return store.sql.query<LastWrite>(statement, subject)[0];
}

function saveLastWrite({ store }: ClusterData, subject: string, write: Partial<Omit<LastWrite, "revision">>): void {
  const { observedRevision = null, writeId = null, answer = null } = write;
  store.buffer.set("verdicts", [subject, store.revision, observedRevision, writeId, answer]);
}
