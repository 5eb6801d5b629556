import { DATA_PROTECTION_FINALIZER, DataStore } from "../../kinds/storage/data-store.ts";
import { isDeleting, nameOf } from "../../meta/object.ts";
import type { Admission } from "../../sdk/admission.ts";
import { findUser } from "./users.ts";

/** Every DataStore has the finalizer until it is deleted. Whoever deletes one that is in use is told what it waits for. */
export const protectDataStores: Admission<DataStore> = {
  kind: DataStore,
  neverEdits: true,
  mutate({ object: store }) {
    const { finalizers = [] } = store.metadata;
    if (isDeleting(store) || finalizers.includes(DATA_PROTECTION_FINALIZER)) return undefined;
    return { ...store, metadata: { ...store.metadata, finalizers: [...finalizers, DATA_PROTECTION_FINALIZER] } };
  },
  admit({ object: store }, read, { verb, warn }) {
    const pod = verb === "delete" ? findUser({ ...nameOf(store), type: store.spec.type }, read) : undefined;
    if (pod) warn(`DataStore "${store.metadata.name}" and its data go once no Pod binds it. Pod "${pod}" still does`);
    return undefined;
  },
};
