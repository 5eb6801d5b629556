import { NAMESPACE_FINALIZER, Namespace, PURGE_FINALIZER } from "../../kinds/index.ts";
import { type Admission, isDeleting } from "../../sdk/index.ts";

export function isPurged({ spec }: Namespace): boolean {
  return spec.finalizers?.includes(PURGE_FINALIZER) ?? false;
}

/**
 * Taking the finalizer off a terminating namespace is the usual way to free one that is stuck. Kubernetes then leaves
 * its contents behind, and they come back with the name. Here it is held for the moment that it takes to purge them.
 */
export const purgeWhenFinalized: Admission<Namespace> = {
  kind: Namespace,
  neverEdits: true,
  mutate({ object: namespace }, read, { subresource }) {
    const { finalizers = [] } = namespace.spec;
    const isLetGo = subresource === "finalize" && isDeleting(namespace) && !finalizers.includes(NAMESPACE_FINALIZER);
    if (!isLetGo || isPurged(namespace) || read.contents(namespace.metadata.name, 1).length === 0) return undefined;
    return { ...namespace, spec: { finalizers: [...finalizers, PURGE_FINALIZER] } };
  },
};
