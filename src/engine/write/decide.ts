import { type Kind, subresourceOf } from "../../kinds/kind.ts";
import type { KubeObject } from "../../meta/object.ts";
import { messageOf, StatusError } from "../../meta/status.ts";
import type { Admission, AdmissionRequest, User } from "../../sdk/admission.ts";
import type { Change } from "../../sdk/controller.ts";
import type { Reader } from "../../sdk/reader.ts";
import type { Write } from "../../sdk/write.ts";
import { CallNeeded, type CallsNeeded, idOf, type Progress } from "./calls.ts";
import type { Decision, Proposal, WriteContext } from "./decision.ts";
import { prepare, prepareMutated } from "./prepare.ts";
import { validate } from "./validation.ts";

// Every write, from HTTP or from a controller, goes through one pipeline:
//
//     prepare    read the body, apply a patch, fill in defaults      prepare.ts
//     mutate     the extensions' mutating steps                      below
//     validate   the kind's own rules                                validation.ts
//     admit      the extensions' validating steps                    below
//     commit     store it, with its wakes and events                 ../catalog/transaction.ts
//
// All of it is pure and synchronous, and throws a StatusError to refuse. Steps read the cluster, so they run in the
// Catalog. A Reconciler runs the other stages itself, and the Catalog validates again only if a step changes something.

/** The pipeline without its steps. The caller stamps the resourceVersion, and honours `dryRun`. */
export function decide(kind: Kind, current: KubeObject | undefined, write: Write, context: WriteContext): Decision {
  return validate(kind, current, prepare(kind, current, write, context));
}

/** What the steps of one write have to go on. */
export interface StepContext {
  steps: readonly Admission[];
  read: Reader;
  user: User | undefined;
  nowMs: number;
  dryRun: boolean;
  isSeed?: boolean;
  convert?: AdmissionRequest["convert"];
  replies: Progress["replies"] | undefined;
}

/** The pipeline from a prepared write on. It stops at the first step that lacks a reply. */
export function decideWithSteps(
  kind: Kind,
  current: KubeObject | undefined,
  prepared: Proposal,
  { steps, read, replies, ...rest }: StepContext,
): Decision | CallsNeeded {
  const { verb, subresource } = prepared.request;
  const warnings: string[] = [];
  let calls: CallsNeeded["calls"] | undefined;
  const request: AdmissionRequest = {
    ...rest,
    verb,
    subresource,
    warn: (message) => void warnings.push(message),
    replyTo(call) {
      const id = idOf(call);
      if (!replies?.[id]) calls = { ...calls, [id]: call };
      return replies?.[id];
    },
  };
  const before = verb === "create" ? undefined : current;
  const run = (
    step: Admission,
    stage: "mutate" | "admit",
    { object, outcome }: Pick<Proposal, "object" | "outcome">,
  ): KubeObject | undefined => {
    try {
      return step[stage]?.(changeOf(kind, before, object, outcome === "removed"), read, request);
    } catch (error) {
      // Any other error would leave the outcome unknown, and a Reconciler would publish the write for ever.
      throw error instanceof StatusError || error instanceof CallNeeded
        ? error
        : new StatusError("InternalError", `an admission step failed: ${messageOf(error)}`);
    }
  };

  let proposal = prepared;
  const isFixed = verb === "delete" || subresource === "scale" || subresourceOf(kind, subresource)?.unchecked;
  const queue = [...steps];
  for (let step = queue.shift(); step; step = queue.shift()) {
    if (!step.mutate) continue;
    // The proposal shares its unchanged parts with the stored object, and those are not checked again.
    const object = step.neverEdits ? proposal.object : structuredClone(proposal.object);
    const mutated = run(step, "mutate", { object, outcome: proposal.outcome });
    if (calls) return { outcome: "callsNeeded", calls };
    if (!mutated || isFixed) continue;
    proposal = prepareMutated(kind, before, proposal, mutated);
    if (step.repeatsEarlierSteps)
      queue.unshift(...steps.slice(0, steps.indexOf(step)).filter((earlier) => !earlier.repeatsEarlierSteps));
  }

  const decision = validate(kind, current, proposal);
  let { object } = decision;
  for (const step of decision.outcome === "unchanged" ? [] : steps) {
    object = run(step, "admit", { ...decision, object }) ?? object;
    if (calls) return { outcome: "callsNeeded", calls };
  }
  return { outcome: decision.outcome, object, warnings: [...decision.warnings, ...warnings] };
}

export function changeOf(kind: Kind, before: KubeObject | undefined, object: KubeObject, removed: boolean): Change {
  return { kind, before, after: removed ? undefined : object, object };
}
