import {
  allContainers,
  LimitRange,
  type LimitRangeItem,
  PersistentVolumeClaim,
  Pod,
  podAmounts,
  type ResourceList,
} from "../kinds/index.ts";
import {
  type Admission,
  type AdmissionRequest,
  type Change,
  type Extension,
  forbidden,
  isEnforcing,
  type KubeObject,
  milliValue,
  nameOf,
  nanoValue,
  ownField,
  type Reader,
  refuseOrWarn,
  unappliedWarning,
} from "../sdk/index.ts";
import { withLimitDefaults } from "./limit-defaults.ts";

/** What one container, Pod or claim asks for. */
interface Demand {
  requests?: ResourceList;
  limits?: ResourceList;
}

const limitPods: Admission<Pod> = {
  kind: Pod,
  neverEdits: true,
  mutate({ before, object: pod }, read, { warn }) {
    const defaulted = before ? pod : rangesFor(pod, read).reduce(withLimitDefaults, pod);
    if (defaulted === pod) return undefined;
    if (isEnforcing(read)) return defaulted;
    warn(unappliedWarning("the default requests and limits of a LimitRange"));
    return undefined;
  },
  admit(change, read, request) {
    if (change.before) return undefined;
    // While the defaults are not applied, only what would be refused even with them is worth a Warning.
    const ranges = rangesFor(change.object, read);
    const { spec } =
      ranges.length === 0 || isEnforcing(read) ? change.object : ranges.reduce(withLimitDefaults, change.object);
    const total = (side: keyof Demand): ResourceList => Object.fromEntries(podAmounts(spec, side));
    check(change, ranges, read, request, (type) => {
      if (type === "Pod") return [{ requests: total("requests"), limits: total("limits") }];
      return type === "Container" ? allContainers(spec).map(({ resources }) => resources) : [];
    });
    return undefined;
  },
};

const limitClaims: Admission<PersistentVolumeClaim> = {
  kind: PersistentVolumeClaim,
  admit(change, read, request) {
    const { requests } = change.object.spec.resources;
    // A claim that is older than the range must still be bound, and freed of its finalizer.
    if (change.before && change.before.spec.resources.requests?.storage === requests?.storage) return undefined;
    const ranges = rangesFor(change.object, read);
    check(change, ranges, read, request, (type) => (type === PersistentVolumeClaim.kind ? [{ requests }] : []));
    return undefined;
  },
};

function rangesFor(object: KubeObject, read: Reader): LimitRange[] {
  return read.list(LimitRange, { namespace: nameOf(object).namespace });
}

/** Refuses with all the faults that the first range to object finds. */
function check(
  { kind, object }: Change,
  ranges: readonly LimitRange[],
  read: Reader,
  request: AdmissionRequest,
  demandsOf: (type: string) => Demand[],
): void {
  for (const { spec } of ranges) {
    const found = (spec.limits ?? []).flatMap((item) => demandsOf(item.type).flatMap((one) => faultsOf(item, one)));
    const faults = [...new Set(found)];
    if (faults.length === 0) continue;
    const cause = faults.length === 1 ? String(faults) : `[${faults.join(", ")}]`;
    refuseOrWarn(forbidden(kind, object.metadata.name, cause), read, request);
  }
}

function faultsOf({ type, min, max, maxLimitRequestRatio }: LimitRangeItem, { requests, limits }: Demand): string[] {
  const isClaim = type === PersistentVolumeClaim.kind;
  const each = (bounds: ResourceList, faultOf: (bound: string, name: string) => string | undefined): string[] =>
    Object.entries(bounds ?? {}).flatMap(([name, bound]) => faultOf(bound, name) ?? []);
  const amounts = (name: string): Amounts => ({ request: ownField(requests, name), limit: ownField(limits, name) });
  return [
    ...each(min, (bound, name) => {
      const fault = boundFault(amounts(name), "request", (amount) => nanoValue(amount) < nanoValue(bound));
      return fault && `minimum ${name} usage per ${type} is ${bound}${fault}`;
    }),
    ...each(max, (bound, name) => {
      const isAbove = (amount: string): boolean => nanoValue(amount) > nanoValue(bound);
      const fault = boundFault(amounts(name), isClaim ? "request" : "limit", isAbove);
      return fault && `maximum ${name} usage per ${type} is ${bound}${fault}`;
    }),
    ...each(isClaim ? undefined : maxLimitRequestRatio, (bound, name) => {
      const fault = ratioFault(amounts(name), bound);
      return fault && `${name} max limit to request ratio per ${type} is ${bound}, but ${fault}`;
    }),
  ];
}

type Amounts = Record<"request" | "limit", string | undefined>;

/** The end of Kubernetes' sentence, whose two spaces are its own. */
function boundFault(
  amounts: Amounts,
  needed: keyof Amounts,
  isBeyond: (amount: string) => boolean,
): string | undefined {
  if (amounts[needed] === undefined) return `.  No ${needed} is specified`;
  const side = ([needed, "request", "limit"] as const).find((one) => amounts[one] && isBeyond(amounts[one]));
  return side && `, but ${side} is ${amounts[side]}`;
}

function ratioFault(amounts: Amounts, bound: string): string | undefined {
  const unset = (["request", "limit"] as const).find((side) => nanoValue(amounts[side]) === 0n);
  if (unset) return `no ${unset} is specified or ${unset} is 0`;
  if (nanoValue(amounts.limit) * nanoValue("1") <= nanoValue(amounts.request) * nanoValue(bound)) return undefined;
  return `provided ratio is ${(milliValue(amounts.limit) / milliValue(amounts.request)).toFixed(6)}`;
}

/** LimitRanges: the defaults and the bounds of one container, Pod or claim. */
export const limitRanges: Extension = { kinds: [LimitRange], admissions: [limitPods, limitClaims] };
