import type * as z from "zod";
import type { BodyType, Kind } from "../../kinds/kind.ts";
import { utf8Bytes } from "../../meta/bytes.ts";
import { type Conformed, conform, ShapeError } from "../../meta/conform.ts";
import { fieldError } from "../../meta/field-error.ts";
import { canonicalJson, isJsonObject, type JsonObject, valueAt } from "../../meta/json.ts";
import { LIMITS } from "../../meta/limits.ts";
import { controllerOf, type KubeObject, objectMetaSchema, versionOf } from "../../meta/object.ts";
import { applyJsonPatch } from "../../meta/patch/json-patch.ts";
import { applyMergePatch } from "../../meta/patch/merge-patch.ts";
import { applyStrategicMerge } from "../../meta/patch/strategic-merge.ts";
import { quickParse } from "../../meta/quick-parse.ts";
import { badRequest, conflict, forbidden, invalid, type KindNames, StatusError } from "../../meta/status.ts";
import type { PatchWrite, UpdateWrite, Write } from "../../sdk/write.ts";

const sentMetadataSchema = objectMetaSchema.partial();

/** What a writer sent, in the kind's shape, but not yet defaulted or validated. */
export interface Body {
  fields: JsonObject;
  metadata: z.infer<typeof sentMetadataSchema>;
  warnings: string[];
}

/** What `sent` shares with `known`, which has been through the pipeline, is not read again. */
export function readBody(
  type: BodyType,
  sent: unknown,
  write: Pick<Write, "fieldValidation">,
  known?: KubeObject,
): Body {
  if (!isJsonObject(sent)) throw badRequest(`a ${type.kind} must be an object`);
  checkType(type, sent);
  const { value, unknownFields } = conformed(type, sent, known);
  const complaints = unknownFields.map((path) => `unknown field "${path}"`);
  if (complaints.length > 0 && write.fieldValidation === "Strict") {
    throw badRequest(`${cannotHandle(type)}: strict decoding error: ${complaints.join(", ")}`);
  }
  const metadata = quickParse(sentMetadataSchema, value.metadata ?? {}, known?.metadata);
  if (!metadata.success) {
    const faults = metadata.error.issues.map(({ path, message }) => `${["metadata", ...path].join(".")}: ${message}`);
    throw badRequest(`${cannotHandle(type)}: ${faults[0]}`);
  }
  const warnings = write.fieldValidation === "Ignore" ? [] : complaints;
  const { ownerReferences: owners = [] } = metadata.data;
  const distinct =
    owners.length > 1 ? [...new Map(owners.map((owner) => [canonicalJson(owner), owner])).values()] : owners;
  const hasDuplicates = distinct.length < owners.length;
  if (hasDuplicates) warnings.push(".metadata.ownerReferences contains duplicate entries, which were dropped");
  return {
    fields: { ...value, apiVersion: type.apiVersion, kind: type.kind },
    metadata: hasDuplicates ? { ...metadata.data, ownerReferences: distinct } : metadata.data,
    warnings,
  };
}

const blanks = new WeakMap<BodyType, JsonObject>();

/** An object with nothing set. Kubernetes' own types still have their `spec`, their `status` and the like. */
export function blankOf(type: BodyType): JsonObject {
  const blank = blanks.get(type) ?? conform(type.shape, { metadata: {} }).value;
  blanks.set(type, blank);
  return blank;
}

/** A body may not contradict the URL. */
export function checkAddress(kind: Kind, { name, namespace }: Body["metadata"], { key }: Write): void {
  if (name && key.name && name !== key.name) {
    throw badRequest(`the name of the object (${name}) does not match the name on the URL (${key.name})`);
  }
  if (kind.scope === "Namespaced" && namespace && namespace !== key.namespace) {
    throw badRequest("the namespace of the provided object does not match the namespace sent on the request");
  }
}

export function checkType(type: BodyType, { apiVersion, kind }: JsonObject): void {
  if (apiVersion && apiVersion !== type.apiVersion) {
    const sent = typeof apiVersion === "string" ? apiVersion : typeof apiVersion;
    throw badRequest(
      `the API version in the data (${sent}) does not match the expected API version (${type.apiVersion})`,
    );
  }
  if (kind && kind !== type.kind) {
    const sent = typeof kind === "string" ? kind : typeof kind;
    throw badRequest(`the kind in the data (${sent}) does not match the expected kind (${type.kind})`);
  }
}

function conformed(type: BodyType, sent: JsonObject, known: KubeObject | undefined): Conformed {
  try {
    return conform(type.shape, sent, { known });
  } catch (error) {
    if (!(error instanceof ShapeError)) throw error;
    // Kubernetes fails to decode its own types, but validates a custom resource against its schema.
    const name = valueAt(sent, "metadata.name");
    if (!type.shape.name) throw invalid(type, typeof name === "string" ? name : "", error.errors);
    throw new StatusError("BadRequest", `${cannotHandle(type)}: ${error.message}`, error.status.details);
  }
}

function cannotHandle({ apiVersion, kind }: BodyType): string {
  return `${kind} in version "${versionOf(apiVersion)}" cannot be handled as a ${kind}`;
}

/**
 * The metadata that `/status` writes. Kubernetes' own kinds take annotations there, and its core kinds labels too,
 * which a kubelet counts on. Other kinds take none, except from their controller, which names no field manager.
 */
export function statusMetadata<Value>(
  { group, shape }: BodyType,
  { labels, annotations }: { labels?: Value; annotations?: Value },
  isController = false,
): { labels?: Value; annotations?: Value } {
  if (!shape.name && !isController) return {};
  return group === "" ? { labels, annotations } : { annotations };
}

/** The whole object that an update or a patch, other than an apply, asks for. */
export function readChange(
  type: BodyType,
  current: JsonObject,
  write: UpdateWrite | PatchWrite,
  known?: KubeObject,
): Body {
  if (write.verb === "update") return readBody(type, write.object, write);
  const result = patched(type, current, write);
  try {
    return readBody(type, result, write, known);
  } catch (error) {
    if (!(error instanceof StatusError) || error.status.reason !== "BadRequest") throw error;
    // The request was well formed. It is what the patch makes that is wrong.
    throw invalid(type, write.key.name, [fieldError.invalid("patch", undefined, error.message)]);
  }
}

function patched({ kind, shape }: BodyType, current: JsonObject, { patchType, patch }: PatchWrite): unknown {
  if (patchType === "json") return applyJsonPatch(current, patch);
  if (!isJsonObject(patch)) throw badRequest(`a ${patchType} patch must be an object`);
  if (patchType === "merge") return applyMergePatch(current, patch);
  if (shape.name) return applyStrategicMerge(shape, current, patch);
  const accepted = "application/json-patch+json, application/merge-patch+json, application/apply-patch+yaml";
  throw new StatusError(
    "UnsupportedMediaType",
    `a ${kind} takes no strategic merge patch - accepted media types include: ${accepted}`,
  );
}

const MODIFIED = "the object has been modified; please apply your changes to the latest version and try again";

/** An empty precondition is none. */
export function checkPreconditions(kind: KindNames, object: KubeObject, wanted: Write["preconditions"]): void {
  const { metadata } = object;
  if (wanted?.controllerUid && wanted.controllerUid !== controllerOf(object)?.uid) {
    throw forbidden(kind, metadata.name, "it already exists, and is not controlled by the object that wants it");
  }
  if (wanted?.uid && wanted.uid !== metadata.uid) {
    const cause = `Precondition failed: UID in precondition: ${wanted.uid}, UID in object meta: ${metadata.uid}`;
    throw conflict(kind, metadata.name, cause);
  }
  if (wanted?.resourceVersion && wanted.resourceVersion !== metadata.resourceVersion) {
    throw conflict(kind, metadata.name, MODIFIED);
  }
}

export function checkSize(object: JsonObject, name = valueAt(object, "metadata.name")): void {
  const { bytes } = LIMITS.object;
  const text = JSON.stringify(object);
  // One UTF-16 unit takes at most three bytes, so most objects need no encoding.
  if (text.length * 3 <= bytes || utf8Bytes(text) <= bytes) return;
  const message = `${object.kind} "${name}" may not be more than ${bytes} bytes`;
  throw new StatusError("RequestEntityTooLarge", `Request entity too large: ${message}`);
}
