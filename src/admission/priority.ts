import { Pod, PriorityClass, SYSTEM_PRIORITIES } from "../kinds/index.ts";
import {
  type Admission,
  type Extension,
  forbidden,
  type Index,
  isEnforcing,
  type Reader,
  refuseOrWarn,
  StatusError,
  valueAt,
} from "../sdk/index.ts";

/** Where the built-in kinds keep the spec of a Pod's template. */
const POD_SPECS = ["spec.template.spec", "spec.jobTemplate.spec.template.spec"];

const DEFAULT = "default";
const defaultClasses: Index<PriorityClass> = {
  name: "default-priority-classes",
  kind: PriorityClass,
  entries: ({ globalDefault }) => (globalDefault ? [{ key: DEFAULT }] : []),
};

/** Gives a new Pod the priority of its class, or of the default class. While the switch is off, its own stands. */
const resolvePriority: Admission<Pod> = {
  kind: Pod,
  neverEdits: true,
  mutate({ before, after }, read, request) {
    if (!after || request.subresource) return undefined;
    if (before) return keepingPriority(after, before);
    const { priority, priorityClassName, preemptionPolicy } = after.spec;
    const found = priorityClassName ? classNamed(priorityClassName, read) : defaultClass(read);
    const fault = faultOf(after.spec, found);
    if (fault) refuseOrWarn(forbidden(Pod, after.metadata.name, fault), read, request);
    if (!found) return priorityClassName ? { ...after, spec: { ...after.spec, priority: priority ?? 0 } } : undefined;
    if (!priorityClassName && (priority ?? found.value) !== found.value) return undefined;
    const resolved = {
      priorityClassName: found.metadata.name,
      priority: priority ?? found.value,
      preemptionPolicy: preemptionPolicy ?? found.preemptionPolicy,
    };
    return { ...after, spec: { ...after.spec, ...resolved } };
  },
};

function faultOf(spec: Pod["spec"], found: PriorityClass | undefined): string | undefined {
  if (spec.priorityClassName && !found) return `no PriorityClass with name ${spec.priorityClassName} was found`;
  const disagreement = <Value>(what: string, given: Value | undefined, computed: Value): string | undefined =>
    given === undefined || given === computed
      ? undefined
      : `the ${what} (${given}) must not be provided in pod spec; priority admission controller computed ${computed} from the given PriorityClass name`;
  return (
    disagreement("integer value of priority", spec.priority, found?.value ?? 0) ??
    disagreement(
      "string value of PreemptionPolicy",
      spec.preemptionPolicy,
      found?.preemptionPolicy ?? "PreemptLowerPriority",
    )
  );
}

/** Templates are checked too, because nobody sees the Warnings of a Pod that a controller makes. */
const warnOfMissingClass: Admission = {
  kind: "*",
  admit({ before, after }, read, { warn }) {
    for (const path of POD_SPECS.map((spec) => `${spec}.priorityClassName`)) {
      const name = valueAt(after, path);
      if (typeof name !== "string" || !name || name === valueAt(before, path) || classNamed(name, read)) continue;
      const outcome = isEnforcing(read) ? "are refused" : "get priority 0";
      warn(`${path}: no PriorityClass with name ${name} was found, so Pods ${outcome} until there is one`);
    }
    return undefined;
  },
};

const guardClasses: Admission<PriorityClass> = {
  kind: PriorityClass,
  admit({ before, after, object: { metadata } }, read, { verb }) {
    if (verb === "delete" && SYSTEM_PRIORITIES.has(metadata.name)) {
      throw forbidden(PriorityClass, metadata.name, "this is a system priority class and cannot be deleted");
    }
    const other = after?.globalDefault && !before?.globalDefault && defaultClass(read);
    if (!other) return undefined;
    const cause = `PriorityClass ${other.metadata.name} is already marked as default. Only one default can exist`;
    throw forbidden(PriorityClass, metadata.name, cause);
  },
};

/** A manifest that replaces a Pod does not have what was filled in, and none of that may change. */
function keepingPriority(pod: Pod, { spec: old }: Pod): Pod | undefined {
  if (!old.priorityClassName || old.priority === undefined || pod.spec.priority !== undefined) return undefined;
  const { priorityClassName = old.priorityClassName, preemptionPolicy = old.preemptionPolicy } = pod.spec;
  return { ...pod, spec: { ...pod.spec, priorityClassName, priority: old.priority, preemptionPolicy } };
}

function classNamed(name: string, read: Reader): PriorityClass | undefined {
  return read.get(PriorityClass, { namespace: "", name });
}

/** An earlier release could store several. The lowest counts, as in Kubernetes. */
function defaultClass(read: Reader): PriorityClass | undefined {
  return readDefaultClasses(read).toSorted((a, b) => a.value - b.value)[0];
}

function readDefaultClasses(read: Reader): PriorityClass[] {
  try {
    return read.find(defaultClasses, DEFAULT);
  } catch (error) {
    if (!(error instanceof StatusError) || error.status.reason !== "ServiceUnavailable") throw error;
    // Pods must still be accepted while an upgrade builds the index.
    return read.list(PriorityClass).filter(({ globalDefault }) => globalDefault);
  }
}

/** Pods' priorities, and the two classes that every cluster has. */
export const priorities: Extension = {
  admissions: [resolvePriority, warnOfMissingClass, guardClasses],
  indexes: [defaultClasses],
  seeds: [...SYSTEM_PRIORITIES].map(([name, value]) => ({
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name },
    value,
  })),
};
