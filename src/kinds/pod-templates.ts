import { isJsonObject, valueAt } from "../meta/json.ts";
import type { KubeObject } from "../meta/object.ts";
import { quickParse } from "../meta/quick-parse.ts";
import { type PodTemplate, podTemplateSchema } from "./core/pod-template.ts";
import type { Kind } from "./kind.ts";

const IN_SPEC = "spec.template";
/** Where each of Kubernetes' kinds keeps the Pod that it describes. A Pod describes itself. */
const TEMPLATE_PATHS = new Map([
  ["pods", ""],
  ["podtemplates", "template"],
  ["replicationcontrollers", IN_SPEC],
  ["deployments.apps", IN_SPEC],
  ["replicasets.apps", IN_SPEC],
  ["statefulsets.apps", IN_SPEC],
  ["daemonsets.apps", IN_SPEC],
  ["jobs.batch", IN_SPEC],
  ["cronjobs.batch", `spec.jobTemplate.${IN_SPEC}`],
]);

export function hasPodTemplate(kind: Kind): boolean {
  return TEMPLATE_PATHS.has(kind.id);
}

/** The Pod that an object is, or makes. */
export function podTemplateIn(kind: Kind, object: KubeObject): PodTemplate | undefined {
  const template = unparsedTemplateIn(kind, object);
  return template === undefined ? undefined : quickParse(podTemplateSchema, template).data;
}

/** Much quicker than `podTemplateIn`, for a step that every write meets. */
export function hasPodAnnotation(kind: Kind, object: KubeObject, annotation: string): boolean {
  const annotations = valueAt(unparsedTemplateIn(kind, object), "metadata.annotations");
  return isJsonObject(annotations) && Object.hasOwn(annotations, annotation);
}

function unparsedTemplateIn(kind: Kind, object: KubeObject): unknown {
  const path = TEMPLATE_PATHS.get(kind.id);
  if (path === undefined) return undefined;
  return path === "" ? object : valueAt(object, path);
}
