import type * as z from "zod";
import { type BodyType, type Kind, subresourceOf } from "../../kinds/kind.ts";
import { type FieldError, fieldError } from "../../meta/field-error.ts";
import { isJsonObject, type JsonObject, jsonEqual } from "../../meta/json.ts";
import type { KubeObject, ObjectMeta } from "../../meta/object.ts";
import { equalButForTimes } from "../../meta/ownership/managers.ts";
import { quickParse } from "../../meta/quick-parse.ts";
import { semanticEqual } from "../../meta/semantic.ts";
import { alreadyExists, invalid, type StatusError } from "../../meta/status.ts";
import { validateMetadata } from "../../meta/validate-metadata.ts";
import type { Write } from "../../sdk/write.ts";
import { checkSize } from "./body.ts";
import type { Decision, Proposal } from "./decision.ts";
import { isReleased } from "./deletion.ts";
import { withManagedFields } from "./tracking.ts";

/** The stage after the mutating steps: what the server itself sets, the kind's rules, and the outcome. */
export function validate(kind: Kind, current: KubeObject | undefined, proposal: Proposal): Decision {
  const { outcome, object: proposed, warnings, request } = proposal;
  const { verb, subresource } = request;
  if (outcome) return { outcome, object: proposed, warnings };
  const old = verb === "create" ? undefined : current;
  // `prepare` is what keeps an ordinary update away from the fields that a subresource is there to change.
  const prepared = subresourceOf(kind, subresource) ? proposed : (kind.prepare?.(proposed, old) ?? proposed);
  const changed = old && subresource !== "status" ? withGeneration(kind, prepared, old) : prepared;
  const sameContent = old && jsonEqual(withManagedFields(changed, old.metadata.managedFields), old);
  if (!sameContent) checkValid(kind, changed, old, subresource === "scale" ? undefined : subresource);

  const object = withManagedFields(changed, proposal.managedFields());
  const result = { object, warnings: [...warnings, ...((!subresource && kind.warnings?.(object)) || [])] };
  if (sameContent && equalButForTimes(object.metadata.managedFields, old.metadata.managedFields)) {
    return { ...result, outcome: "unchanged", object: old };
  }
  if (old && isReleased(kind, object)) return { ...result, outcome: "removed" };
  checkSize(object);
  // An invalid object is refused as invalid, even if its name is taken.
  if (current && !old) throw alreadyExists(kind, current.metadata.name);
  return { ...result, outcome: old ? "updated" : "created" };
}

function withGeneration(kind: Kind, object: KubeObject, old: KubeObject): KubeObject {
  if (kind.generation === "none") return object;
  const desired = ({ metadata, status, ...spec }: KubeObject): JsonObject => ({
    ...spec,
    metadata: kind.generation === "specAndAnnotations" ? { annotations: metadata.annotations ?? {} } : undefined,
    status: kind.subresources?.status ? undefined : status,
  });
  // As in Kubernetes, a new spelling of the same value is stored, and starts no new generation.
  if (semanticEqual(kind.shape, desired(object), desired(old))) return object;
  return { ...object, metadata: { ...object.metadata, generation: (old.metadata.generation ?? 0) + 1 } };
}

/** Passes the body of a subresource through its own schema, if it has one. */
export function withSchema(
  type: BodyType,
  schema: z.ZodType | undefined,
  sent: JsonObject,
  { key }: Write,
): JsonObject {
  const { data = sent, error } = schema?.safeParse(sent) ?? {};
  if (error)
    throw invalid(
      type,
      key.name,
      error.issues.map((issue) => faultOf(issue, sent)),
    );
  return isJsonObject(data) ? data : sent;
}

/** The stored object, if its parts need no second look. A kind with an `onRead` may have objects that do not fit it. */
export function ifSound(kind: Kind, stored: KubeObject | undefined): KubeObject | undefined {
  return kind.onRead ? undefined : stored;
}

/** Passes an object through its kind's defaults, and through its schema but for what it shares with `known`. */
export function withDefaults(
  kind: Kind,
  fields: JsonObject,
  metadata: ObjectMeta,
  old?: KubeObject,
  known = ifSound(kind, old),
): KubeObject {
  const sent = { ...fields, metadata };
  const parsed = quickParse(kind.schema, sent, known);
  if (parsed.success) return kind.defaults?.(parsed.data) ?? parsed.data;
  const faults = parsed.error.issues.map((issue) => faultOf(issue, sent));
  throw refusal(kind, metadata.name, [...metadataFaults(kind, metadata, old), ...faults]);
}

/** Refuses an object with all of its faults at once. */
function checkValid(kind: Kind, object: KubeObject, old?: KubeObject, subresource?: string): void {
  const faults = [...metadataFaults(kind, object.metadata, old), ...(kind.validate?.(object, old, subresource) ?? [])];
  if (faults.length > 0) throw refusal(kind, object.metadata.name, faults);
}

export function checkMetadata(kind: Kind, object: KubeObject, old: KubeObject): void {
  const { metadata } = object;
  const faults = metadataFaults(kind, metadata, old);
  if (faults.length > 0) throw refusal(kind, metadata.name, faults);
  checkSize(object);
}

function metadataFaults(kind: Kind, metadata: ObjectMeta, old: KubeObject | undefined): FieldError[] {
  return validateMetadata(metadata, old?.metadata, {
    namespaced: kind.scope === "Namespaced",
    nameFaults: kind.nameFaults,
  });
}

function refusal(kind: Kind, name: string, faults: readonly FieldError[]): StatusError {
  return invalid(kind, name, kind.confidential ? faults.map((fault) => ({ ...fault, value: undefined })) : faults);
}

function faultOf(issue: z.core.$ZodIssue, root: unknown): FieldError {
  const field = issue.path
    .map((step, index) => (typeof step === "number" ? `[${step}]` : `${index > 0 ? "." : ""}${String(step)}`))
    .join("");
  const value = issue.path.reduce<unknown>(
    (parent, step) => (typeof parent === "object" && parent !== null ? Reflect.get(parent, step) : undefined),
    root,
  );
  if (value === undefined && issue.code !== "custom") return fieldError.required(field);
  if (issue.code === "invalid_value") return fieldError.notSupported(field, value, issue.values.map(String));
  if (issue.code !== "invalid_type") return fieldError.invalid(field, value, issue.message);
  return { reason: "FieldValueTypeInvalid", field, value, detail: `must be of type ${issue.expected}` };
}
