import type { Kind } from "../../kinds/kind.ts";
import { jsonEqual } from "../../meta/json.ts";
import { LIMITS } from "../../meta/limits.ts";
import { isDeleting, type KubeObject } from "../../meta/object.ts";
import { type Status, StatusError } from "../../meta/status.ts";
import type { Controller } from "../../sdk/controller.ts";
import type { Refusal } from "../../sdk/plan.ts";
import { referenceTo, updateStatus, type Write, warning } from "../../sdk/write.ts";
import type { Basis } from "../protocol.ts";
import type { OwnObject } from "./own-object.ts";
import { type AnyPlan, Planner } from "./planner.ts";
import { Sender } from "./sender.ts";
import type { ReconcilerParts } from "./store.ts";

export interface RunResult {
  lookAgainAtMs?: number;
  /** Whether it changed anything, in which case a wake is likely to follow. */
  wrote?: boolean;
  /** The plan could not be carried out, and its controller has been told why. */
  refusal?: Refusal;
  /** The plan's deadline had passed already, and running again at once would only give the same plan. */
  spinning?: boolean;
  /** It asks to go straight on, having changed nothing but its memory. */
  onlyRemembered?: boolean;
}

/** One pass of the loop: settle, observe, reconcile, carry out, report. Whatever it throws, it is run again. */
export async function runOnce(
  parts: ReconcilerParts,
  controller: Controller | undefined,
  ownObject: OwnObject | undefined,
): Promise<RunResult> {
  const { address, host, store, alarm, observer } = parts;
  const sender = new Sender(parts, ownObject);
  await ownObject?.settle();
  await sender.drain();

  // This observation answers every request so far, but for that of a write which is still on its way.
  if (!store.get("pending")) alarm.takeRequest();
  const observation = await observer.observe({ afterFailure: store.get("retry") !== undefined });
  await ownObject?.agreeWith(observation.gone ? undefined : observation.object);
  if (observation.gone || !controller) {
    store.set("memory", undefined);
    return {};
  }

  const { object, revision } = observation;
  const planner = new Planner(parts, controller, observation);
  let plan = await planner.plan();
  const owner = object && {
    reference: referenceTo(object),
    generation: plan.survivesEdits ? undefined : object.metadata.generation,
    deleting: isDeleting(object),
  };
  const basis: Basis = { address, revision, observationId: observation.id, owner };
  const statusOf = (made: AnyPlan): Write | undefined =>
    object && "for" in controller ? statusWrite(controller.for, object, made) : undefined;
  let status = statusOf(plan);
  const { refusal, again, changed, reported } = await sender.send(basis, plan.writes, plan.events, status);
  if (refusal) {
    const { message, reason } = refusal.status;
    const retry = store.get("retry");
    const lasts = retry?.error === message && retry.failures >= LIMITS.reconcile.failuresBeforeWarning;
    // A Conflict may be about the plan as a whole, so it is never put down to one write.
    if (isRace(refusal.status) && (!lasts || reason === "Conflict")) throw StatusError.from(refusal.status);
    plan = await planner.plan(refusal);
    status = statusOf(plan);
    const reports = plan.writes?.filter((write) => write.verb !== "create" && write.subresource === "status") ?? [];
    const isUntold = lasts && reports.length === 0 && !plan.events?.length;
    await sender.send(basis, reports, isUntold ? [warning("WriteRefused", message)] : plan.events);
  }

  const remembered = !jsonEqual(plan.memory, store.get("memory"));
  if (remembered) store.set("memory", plan.memory);
  const wrote = reported || (status && !again ? await sender.report(basis, status) : false) || changed;
  if (again) return { refusal, wrote, lookAgainAtMs: host.nowMs(), spinning: !wrote };
  // Asking for the present time means "there is more to do", which is believed so long as something gets done.
  const { lookAgainAtMs } = plan;
  const waitMs = (lookAgainAtMs ?? Number.POSITIVE_INFINITY) - planner.plannedAtMs;
  if (waitMs === 0 && remembered && !wrote) return { refusal, lookAgainAtMs, onlyRemembered: true };
  return { refusal, wrote, lookAgainAtMs, spinning: !(waitMs > 0 || (waitMs === 0 && wrote)) };
}

/** Somebody else got there first. That is no fault, unless it lasts: the loop just looks again. */
export function isRace({ reason }: Status): boolean {
  return reason === "Conflict" || reason === "AlreadyExists" || reason === "NotFound";
}

function statusWrite(kind: Kind, object: KubeObject, plan: AnyPlan): Write | undefined {
  const { status = object.status, statusEvents = [] } = plan;
  const entries = Object.entries({ ...object.metadata.annotations, ...plan.annotations });
  const annotations = Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
  if (jsonEqual(status, object.status) && jsonEqual(annotations, object.metadata.annotations ?? {})) return undefined;
  // Whatever else the write held would be read, and then ignored.
  const metadata = { ...object.metadata, annotations, managedFields: undefined };
  return updateStatus(kind, { apiVersion: object.apiVersion, kind: object.kind, metadata, status }, ...statusEvents);
}
