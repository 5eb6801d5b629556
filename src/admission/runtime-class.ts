import { hasWorkerImage, Pod, RuntimeClass, type Toleration, withDefaultTolerations } from "../kinds/index.ts";
import {
  type Admission,
  type Extension,
  forbidden,
  isEnforcing,
  jsonEqual,
  nanoValue,
  ownField,
  refuseOrWarn,
  unappliedWarning,
} from "../sdk/index.ts";

type PodSpec = Pod["spec"];

const applyRuntimeClass: Admission<Pod> = {
  kind: Pod,
  neverEdits: true,
  mutate({ before, object: pod }, read, request) {
    if (before) return undefined;
    const name = pod.spec.runtimeClassName;
    const runtime = name ? read.get(RuntimeClass, { namespace: "", name }) : undefined;
    const fault = name && !runtime ? `pod rejected: RuntimeClass "${name}" not found` : faultOf(pod.spec, runtime);
    if (fault) refuseOrWarn(forbidden(Pod, pod.metadata.name, fault), read, request);
    // A Worker Pod has no container runtime, and is told that it ignores the field.
    if (!(runtime?.overhead || runtime?.scheduling) || hasWorkerImage(pod.spec)) return undefined;
    if (isEnforcing(read)) return { ...pod, spec: withRuntime(pod.spec, runtime) };
    request.warn(unappliedWarning(`the overhead and scheduling of the RuntimeClass ${name}`));
    return undefined;
  },
};

function faultOf({ overhead, nodeSelector }: PodSpec, runtime: RuntimeClass | undefined): string | undefined {
  const fixed = runtime?.overhead?.podFixed;
  if (overhead && !runtime?.overhead) {
    return "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead";
  }
  const differs = (name: string): boolean => nanoValue(ownField(overhead, name)) !== nanoValue(ownField(fixed, name));
  if (overhead && Object.keys({ ...overhead, ...fixed }).some(differs)) {
    return "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead";
  }
  for (const [key, value] of Object.entries(runtime?.scheduling?.nodeSelector ?? {})) {
    const own = ownField(nodeSelector, key) ?? value;
    if (own === value) continue;
    return `conflict: runtimeClass.scheduling.nodeSelector[${key}] = ${value}; pod.spec.nodeSelector[${key}] = ${own}`;
  }
  return undefined;
}

function withRuntime(spec: PodSpec, { overhead, scheduling }: RuntimeClass): PodSpec {
  if (!scheduling) return { ...spec, overhead: overhead?.podFixed };
  const all = [...(withDefaultTolerations(spec).tolerations ?? []), ...(scheduling.tolerations ?? [])];
  const isRedundant = (toleration: Toleration, index: number): boolean =>
    all.some((other, at) => (jsonEqual(other, toleration) ? at < index : covers(other, toleration)));
  return {
    ...spec,
    overhead: overhead?.podFixed,
    nodeSelector: { ...spec.nodeSelector, ...scheduling.nodeSelector },
    tolerations: all.filter((toleration, index) => !isRedundant(toleration, index)),
  };
}

/** Whether one toleration tolerates all that another does, for at least as long. */
function covers(wide: Toleration, narrow: Toleration): boolean {
  const anyValue = wide.operator === "Exists";
  return (
    (wide.key === narrow.key || (!wide.key && anyValue)) &&
    (!wide.effect || wide.effect === narrow.effect) &&
    (wide.tolerationSeconds ?? Infinity) >= (narrow.tolerationSeconds ?? Infinity) &&
    (anyValue || (narrow.operator === "Equal" && wide.value === narrow.value))
  );
}

/** RuntimeClasses. A Pod's must exist, and gives it an overhead, a node selector and tolerations. */
export const runtimeClasses: Extension = { kinds: [RuntimeClass], admissions: [applyRuntimeClass] };
