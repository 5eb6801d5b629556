import { Namespace, NODE_LEASE_NAMESPACE } from "../kinds/index.ts";
import { type Admission, ENFORCEMENT, type Extension, fieldError, forbidden, invalid } from "../sdk/index.ts";

export const SYSTEM_NAMESPACES = ["default", "kube-system", "kube-public", NODE_LEASE_NAMESPACE];

/** Kubernetes lets `kube-node-lease` go and makes it again. Here it stays, because every node's health rests on it. */
export const keepSystemNamespaces: Admission<Namespace> = {
  kind: Namespace,
  admit({ object: { metadata } }, _read, { verb }) {
    if (verb !== "delete" || !SYSTEM_NAMESPACES.includes(metadata.name)) return undefined;
    throw forbidden(Namespace, metadata.name, "this namespace may not be deleted");
  },
};

const MODES = ["enforce", "warn"];

/** Neither a typo nor a manifest that replaces the namespace may turn the upgrade switch off. */
const guardEnforcement: Admission<Namespace> = {
  kind: Namespace,
  neverEdits: true,
  mutate({ before, after }, _read, { warn }) {
    if (after?.metadata.name !== ENFORCEMENT.namespace) return undefined;
    const { annotation } = ENFORCEMENT;
    const [old, mode] = [before, after].map((namespace) => namespace?.metadata.annotations?.[annotation]);
    if (mode === old || (mode !== undefined && MODES.includes(mode))) return undefined;
    const field = `metadata.annotations[${annotation}]`;
    if (mode !== undefined)
      throw invalid(Namespace, after.metadata.name, [fieldError.notSupported(field, mode, MODES)]);
    warn(`${field}: this cannot be removed, but it can be set to "warn"`);
    const annotations = { ...after.metadata.annotations, ...(old && { [annotation]: old }) };
    return { ...after, metadata: { ...after.metadata, annotations } };
  },
};

/** The namespaces that every cluster starts with, and keeps. A seed that exists is left alone, and so is its switch. */
export const systemNamespaces: Extension = {
  admissions: [keepSystemNamespaces, guardEnforcement],
  seeds: SYSTEM_NAMESPACES.map((name) => ({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name, ...(name === ENFORCEMENT.namespace && { annotations: { [ENFORCEMENT.annotation]: "enforce" } }) },
  })),
};
