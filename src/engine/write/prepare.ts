import { bodyTypeOf, type Kind, subresourceOf } from "../../kinds/kind.ts";
import { generatedName, newUid } from "../../meta/identity.ts";
import { type JsonObject, jsonEqual } from "../../meta/json.ts";
import type { KubeObject, ObjectMeta } from "../../meta/object.ts";
import { badRequest, conflict, notFound, StatusError } from "../../meta/status.ts";
import { toTimestamp } from "../../meta/time.ts";
import type { WriteRequest } from "../../sdk/admission.ts";
import type { PatchWrite, UpdateWrite, Write } from "../../sdk/write.ts";
import { applied, readConfiguration } from "./apply.ts";
import { type Body, blankOf, checkAddress, checkPreconditions, readBody, readChange, statusMetadata } from "./body.ts";
import type { Proposal, WriteContext } from "./decision.ts";
import { decideDelete } from "./deletion.ts";
import { readScaleChange } from "./scale.ts";
import { isApply, managedFieldsOf, type ObjectWrite } from "./tracking.ts";
import { checkMetadata, ifSound, withDefaults, withSchema } from "./validation.ts";

/** The first stage of the pipeline: what a write asks to have in place of the object that is stored now. */
export function prepare(kind: Kind, current: KubeObject | undefined, write: Write, context: WriteContext): Proposal {
  const { nowMs } = context;
  if (write.verb === "create") return prepareCreate(kind, readBody(kind, write.object, write), write, context);
  if (!current) {
    if (write.verb === "update" && kind.createdByUpdate && !write.subresource) {
      return prepareCreate(kind, readNewBody(kind, write), write, context);
    }
    if (write.verb === "delete" || !isApply(write) || write.subresource) throw notFound(kind, write.key.name);
    return prepareCreate(kind, applied(kind, undefined, readConfiguration(kind, write), write, nowMs), write, context);
  }
  checkPreconditions(kind, current, write.preconditions);
  if (write.verb === "delete") return settled(requestOf(write), decideDelete(kind, current, write, nowMs));
  const { subresource } = write;
  if (subresource === "scale")
    return prepareUpdate(kind, current, readScaleChange(kind, current, write, nowMs), write, nowMs);
  if (subresource && subresource !== "status") return prepareSubresource(kind, current, write, nowMs);
  const body = isApply(write)
    ? applied(kind, current, readConfiguration(kind, write), write, nowMs)
    : readChange(kind, current, write, ifSound(kind, current));
  return prepareUpdate(kind, current, body, write, nowMs);
}

/** Prepares what a mutating step returned. The step can change no more than the write itself could. */
export function prepareMutated(
  kind: Kind,
  current: KubeObject | undefined,
  proposal: Proposal,
  mutated: KubeObject,
): Proposal {
  const { request, warnings } = proposal;
  const body = readBody(kind, mutated, { fieldValidation: "Ignore" }, proposal.object);
  const { labels, annotations, finalizers, ownerReferences } = body.metadata;
  const changed =
    request.subresource === "status"
      ? statusMetadata(kind, body.metadata)
      : { labels, annotations, finalizers, ownerReferences };
  const { metadata } = proposal.object;
  const generation = current ? current.metadata.generation : metadata.generation;
  const fields = writableFields(kind, current, body.fields, request.subresource);
  const object = withDefaults(kind, fields, { ...metadata, ...changed, generation }, current, proposal.object);
  return { request, object, warnings, managedFields: proposal.managedFields };
}

export function requestOf(write: Write): WriteRequest {
  return { verb: write.verb, subresource: write.verb === "create" ? undefined : write.subresource };
}

/** A proposal that has been decided already, or needs no validation. */
export function settled(request: WriteRequest, decision: Omit<Proposal, "request" | "managedFields">): Proposal {
  return { ...decision, request, managedFields: () => decision.object.metadata.managedFields };
}

function prepareCreate(kind: Kind, body: Body, write: ObjectWrite, context: WriteContext): Proposal {
  checkAddress(kind, body.metadata, write);
  const { uid, resourceVersion } = body.metadata;
  if (write.verb === "create" && resourceVersion)
    throw badRequest("resourceVersion should not be set on objects to be created");
  if (write.verb === "patch" && uid) {
    const cause = `uid mismatch: the provided object specified UID ${uid}, and no existing object was found`;
    throw conflict(kind, write.key.name, cause);
  }

  const fields = writableFields(kind, undefined, body.fields);
  const object = withDefaults(kind, fields, newMetadata(kind, body, write, context));
  const managedFields: Proposal["managedFields"] = () => managedFieldsOf(kind, object, undefined, write, context.nowMs);
  return { request: requestOf(write), object, warnings: body.warnings, managedFields };
}

function prepareUpdate(
  kind: Kind,
  current: KubeObject,
  body: Body,
  write: UpdateWrite | PatchWrite,
  nowMs: number,
): Proposal {
  checkNamed(body.metadata, write);
  checkAddress(kind, body.metadata, write);
  // In a patch, another uid is an attempt to change it, which validation refuses.
  const { uid, resourceVersion } = body.metadata;
  checkPreconditions(kind, current, { uid: write.verb === "update" ? uid : undefined, resourceVersion });

  const fields = writableFields(kind, current, body.fields, write.subresource);
  const object = withDefaults(kind, fields, writableMetadata(kind, current.metadata, body, write), current);
  const managedFields: Proposal["managedFields"] = () => managedFieldsOf(kind, object, current, write, nowMs);
  return { request: requestOf(write), object, warnings: body.warnings, managedFields };
}

/** For a subresource that the kind declares with a `write` of its own. */
function prepareSubresource(kind: Kind, current: KubeObject, write: UpdateWrite | PatchWrite, nowMs: number): Proposal {
  const declared = subresourceOf(kind, write.subresource);
  if (!declared?.write) throw notFound(kind, write.key.name);
  if (write.verb === "patch" && (isApply(write) || !declared.verbs.includes("patch"))) {
    throw new StatusError("MethodNotAllowed", `${kind.plural}/${write.subresource} takes no ${write.patchType} patch`);
  }
  const type = bodyTypeOf(kind, declared);
  const { fields, metadata: sent, warnings } = readChange(type, declared.show?.(current) ?? current, write);
  if (!declared.type) checkNamed(sent, write);
  checkAddress(kind, sent, write);
  checkPreconditions(kind, current, sent);
  const { metadata: changed, ...written } = declared.write(
    current,
    withSchema(type, declared.type?.schema, { ...fields, metadata: { ...current.metadata, ...sent } }, write),
    nowMs,
  );
  const metadata = { ...current.metadata, labels: changed.labels, annotations: changed.annotations };
  if (declared.unchecked) {
    const object = { ...written, apiVersion: current.apiVersion, kind: current.kind, metadata };
    if (!jsonEqual(metadata, current.metadata)) checkMetadata(kind, object, current);
    return settled(requestOf(write), { outcome: "updated", object, warnings });
  }
  const object = withDefaults(kind, written, metadata, current);
  const managedFields: Proposal["managedFields"] = () => managedFieldsOf(kind, object, current, write, nowMs);
  return { request: requestOf(write), object, warnings, managedFields };
}

/** An update that names a uid is for an object that has gone, and must not bring it back. */
function readNewBody(kind: Kind, write: UpdateWrite): Body {
  const body = readBody(kind, write.object, write);
  if (!body.metadata.name || body.metadata.uid || write.preconditions?.uid) throw notFound(kind, write.key.name);
  return body;
}

function newMetadata(kind: Kind, body: Body, { key }: ObjectWrite, context: WriteContext): ObjectMeta {
  const { name, namespace, resourceVersion, generation, deletionTimestamp, deletionGracePeriodSeconds, ...chosen } =
    body.metadata;
  return {
    name: key.name || name || (chosen.generateName ? generatedName(chosen.generateName, context.random) : ""),
    ...(kind.scope === "Namespaced" && { namespace: key.namespace }),
    ...chosen,
    uid: newUid(context.random),
    ...(kind.generation !== "none" && { generation: 1 }),
    creationTimestamp: toTimestamp(context.nowMs),
  };
}

/** Takes from the body what this endpoint may change, and the rest from the stored object. */
function writableFields(
  kind: Kind,
  current: KubeObject | undefined,
  fields: JsonObject,
  subresource?: string,
): JsonObject {
  const status = kind.subresources?.status;
  if (!current) return status && !status.keptOnCreate ? { ...fields, status: blankOf(kind).status } : fields;
  if (subresource === "status" && !status) throw notFound(kind, current.metadata.name);
  if (subresource === "status") return { ...current, status: fields.status };
  return status && !subresourceOf(kind, subresource) ? { ...fields, status: current.status } : fields;
}

function writableMetadata(
  kind: Kind,
  old: ObjectMeta,
  { metadata: sent }: Body,
  write: UpdateWrite | PatchWrite,
): ObjectMeta {
  if (write.subresource) {
    const taken = write.subresource === "status" ? statusMetadata(kind, sent, write.fieldManager === undefined) : {};
    return { ...old, ...taken, managedFields: isApply(write) ? sent.managedFields : old.managedFields };
  }
  return {
    ...sent,
    name: old.name,
    namespace: old.namespace,
    uid: sent.uid || old.uid,
    resourceVersion: old.resourceVersion,
    generation: old.generation,
    creationTimestamp: old.creationTimestamp,
    deletionTimestamp: old.deletionTimestamp ?? sent.deletionTimestamp,
    deletionGracePeriodSeconds: sent.deletionGracePeriodSeconds ?? old.deletionGracePeriodSeconds,
  };
}

/** Or else an empty body would empty the object. */
function checkNamed({ name }: Body["metadata"], { key }: Write): void {
  if (!name)
    throw badRequest(`the name of the object (${key.name} based on URL) was undeterminable: name must be provided`);
}
