import {
  BUILT_IN_PROVISIONER,
  isDefaultStorageClass,
  PersistentVolumeClaim,
  StorageClass,
  storageClassOf,
} from "../../kinds/index.ts";
import { type Admission, forbidden, type Index, type Reader, toMs, wholeValue } from "../../sdk/index.ts";

const IS_DEFAULT = "storageclass.kubernetes.io/is-default-class";
const BUILT_IN_NAME = "plimsoll";

export const BUILT_IN_CLASS = {
  apiVersion: StorageClass.apiVersion,
  kind: StorageClass.kind,
  metadata: { name: BUILT_IN_NAME, annotations: { [IS_DEFAULT]: "true" } },
  provisioner: BUILT_IN_PROVISIONER,
  volumeBindingMode: "WaitForFirstConsumer",
};

/** The newest comes first, as in Kubernetes. The built-in class comes last, since it may be newer than an administrator's. */
export const defaultClasses: Index<StorageClass> = {
  name: "default-storage-classes",
  kind: StorageClass,
  entries(storageClass) {
    const { name, creationTimestamp } = storageClass.metadata;
    const createdMs = name === BUILT_IN_NAME ? 0 : toMs(creationTimestamp);
    return isDefaultStorageClass(storageClass)
      ? [{ key: "default", order: String(Number.MAX_SAFE_INTEGER - createdMs) }]
      : [];
  },
};

export function defaultClassName(read: Reader): string | undefined {
  return read.findNames(defaultClasses, "default", 1)[0]?.name;
}

export function classNamed(name: string, read: Reader): StorageClass | undefined {
  return name ? read.get(StorageClass, { namespace: "", name }) : undefined;
}

export function waitsForConsumer(storageClass: StorageClass | undefined): boolean {
  return storageClass?.volumeBindingMode === "WaitForFirstConsumer";
}

/** A claim that names the class "" wants none. */
export function wantsDefaultClass(claim: PersistentVolumeClaim): boolean {
  return storageClassOf({ ...claim, spec: { storageClassName: claim.spec.storageClassName ?? "*" } }) === "*";
}

const giveDefaultClass: Admission<PersistentVolumeClaim> = {
  kind: PersistentVolumeClaim,
  neverEdits: true,
  mutate({ before, object: claim }, read) {
    const storageClassName = !before && wantsDefaultClass(claim) && defaultClassName(read);
    return storageClassName ? { ...claim, spec: { ...claim.spec, storageClassName } } : undefined;
  },
};

const refuseUnsupportedGrowth: Admission<PersistentVolumeClaim> = {
  kind: PersistentVolumeClaim,
  admit({ before, object: claim }, read) {
    const sizeOf = ({ spec }: PersistentVolumeClaim): number => wholeValue(spec.resources.requests?.storage);
    if (!before || sizeOf(claim) <= sizeOf(before)) return undefined;
    if (classNamed(storageClassOf(claim), read)?.allowVolumeExpansion) return undefined;
    const cause =
      "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize";
    throw forbidden(PersistentVolumeClaim, claim.metadata.name, cause);
  },
};

/** A cluster that already has a default class does not get a second one from the seed. */
const keepEarlierDefault: Admission<StorageClass> = {
  kind: StorageClass,
  neverEdits: true,
  mutate({ before, object }, read, { user }) {
    const isSeed = !before && !user && object.metadata.name === BUILT_IN_NAME;
    if (!isSeed || !defaultClassName(read)) return undefined;
    return {
      ...object,
      metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, [IS_DEFAULT]: "false" } },
    };
  },
};

export const classAdmissions = [giveDefaultClass, refuseUnsupportedGrowth, keepEarlierDefault];
