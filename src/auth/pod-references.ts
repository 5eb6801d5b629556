import { Pod } from "../kinds/core/pod.ts";
import { ROOT_CA } from "../kinds/core/root-ca.ts";
import { isJsonObject, keysOf, ownField, valueAt } from "../meta/json.ts";
import type { ObjectKey } from "../meta/object.ts";
import type { Index, Reader } from "../sdk/reader.ts";

const CONTAINERS = ["containers", "initContainers", "ephemeralContainers"];
const VOLUMES_WITH_SECRET_REF = ["cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos"];

/** Where a Pod's spec names an object that its kubelet must read. A path runs through any list on its way. */
const REFERENCES = {
  configmaps: [
    "volumes.configMap.name",
    "volumes.projected.sources.configMap.name",
    ...CONTAINERS.flatMap((list) => [
      `${list}.envFrom.configMapRef.name`,
      `${list}.env.valueFrom.configMapKeyRef.name`,
    ]),
  ],
  secrets: [
    "imagePullSecrets.name",
    "volumes.secret.secretName",
    "volumes.projected.sources.secret.name",
    "volumes.azureFile.secretName",
    "volumes.csi.nodePublishSecretRef.name",
    ...VOLUMES_WITH_SECRET_REF.map((source) => `volumes.${source}.secretRef.name`),
    ...CONTAINERS.flatMap((list) => [`${list}.envFrom.secretRef.name`, `${list}.env.valueFrom.secretKeyRef.name`]),
  ],
  persistentvolumeclaims: ["volumes.persistentVolumeClaim.claimName"],
};

/** A Pod that names no other object has no entry, so most Pods cost this index nothing. */
export const podsByReference: Index<Pod> = {
  name: "pods-by-node-and-named-object",
  kind: Pod,
  entries(pod) {
    const { nodeName } = pod.spec;
    if (!nodeName) return [];
    const references = referencesOf(pod).filter((reference) => !isCommon(reference));
    return [...new Set(references.map((reference) => keyOf(nodeName, reference)))].map((key) => ({ key }));
  },
};

export function isUsedOn(nodeName: string, reference: ObjectKey, read: Reader): boolean {
  const key = keyOf(nodeName, reference);
  if (!isCommon(reference)) return read.findNames(podsByReference, key, 1).length > 0;
  const uses = (pod: Pod): boolean => referencesOf(pod).some((other) => keyOf(nodeName, other) === key);
  return read.summarize(Pod, { namespace: reference.namespace, indexedValue: nodeName }, uses).includes(true);
}

/** Nearly every Pod's token volume names these. An entry would cost each Pod rows, so a node's Pods are read instead. */
function isCommon({ resource, name }: ObjectKey): boolean {
  return resource === "serviceaccounts" || (resource === "configmaps" && name === ROOT_CA.name);
}

function referencesOf(pod: Pod): ObjectKey[] {
  const namespace = pod.metadata.namespace ?? "";
  const references = Object.entries(REFERENCES).flatMap(([resource, paths]) =>
    paths.flatMap((path) => valuesAt(pod.spec, path)).map((name) => ({ resource, namespace, name: String(name) })),
  );
  if (tokenAudiencesOf(pod).length === 0) return references;
  return [...references, { resource: "serviceaccounts", namespace, name: accountOf(pod) }];
}

export function accountOf(pod: Pod): string {
  return String(valueAt(pod.spec, "serviceAccountName") || "default");
}

/** One for each token that the Pod's volumes project. "" is the API itself. */
export function tokenAudiencesOf(pod: Pod): string[] {
  const projections = valuesAt(pod.spec, "volumes.projected.sources.serviceAccountToken");
  return projections.map((projection) => String(valueAt(projection, "audience") ?? ""));
}

function keyOf(nodeName: string, { resource, namespace, name }: ObjectKey): string {
  return JSON.stringify([nodeName, resource, namespace, name]);
}

function valuesAt(root: unknown, path: string): unknown[] {
  let values = [root];
  for (const key of keysOf(path)) {
    // Every change to a bound Pod tries each path, and nearly all of them end early.
    if (values.length === 0) break;
    const parents = values;
    values = [];
    for (const parent of parents) {
      const found = isJsonObject(parent) ? ownField(parent, key) : undefined;
      if (Array.isArray(found)) for (const item of found) values.push(item);
      else if (found !== undefined && found !== null) values.push(found);
    }
  }
  return values;
}
