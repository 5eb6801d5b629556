import type { Kind } from "../kinds/kind.ts";
import type { KubeObject } from "../meta/object.ts";
import type { Change } from "./controller.ts";
import type { Call, Reply } from "./plan.ts";
import type { Reader } from "./reader.ts";
import type { Write } from "./write.ts";

/**
 * A step of the write pipeline that needs more than the object itself. Every write meets it, a controller's too, in
 * the order of the extensions. It runs inside the transaction that commits the write, so what it reads still stands
 * then. It must be pure, because it may run several times for one write. It throws a StatusError to refuse.
 */
export interface Admission<T extends KubeObject = KubeObject> {
  kind: Kind<T> | "*";
  /**
   * Runs before validation, and may return a changed `after`. Of its metadata, only the labels, annotations,
   * finalizers and owners can change. For a delete and for `/scale`, what it returns is ignored.
   */
  mutate?(change: Change<T>, read: Reader, request: AdmissionRequest): T | undefined;
  /** Promises that `mutate` leaves `after` as it is, and returns a changed copy. That spares each write a copy of the whole. */
  neverEdits?: boolean;
  /** If `mutate` changes the object, the steps before this one run once more, so that they see what it added. */
  repeatsEarlierSteps?: boolean;
  /** Runs after validation. It may return a changed copy of `after`, which is stored without being validated again. */
  admit?(change: Change<T>, read: Reader, request: AdmissionRequest): T | undefined;
}

/** What was asked, and by whom. */
export interface WriteRequest {
  verb: Write["verb"];
  subresource?: string;
  /** Who asked over HTTP. Absent for a controller. */
  user?: User;
}

export interface AdmissionRequest extends WriteRequest {
  nowMs: number;
  dryRun: boolean;
  /** The Catalog is making or updating one of the extensions' seeds. No call is made for it. */
  isSeed?: boolean;
  /** Adds a Warning to the answer. */
  warn(message: string): void;
  /**
   * The reply to a call to the outside, or undefined if it has yet to be made: the step should then just return. The
   * writer makes the call outside any transaction, and sends the write again. A reply is used only for the very same
   * call, so if the object has changed meanwhile, the step asks anew.
   */
  replyTo(call: Call): Reply | undefined;
  /**
   * Present if a webhook converts the written kind. It gives an object in another version, or undefined if that webhook
   * is skipped. While its call has yet to be made it throws, and the step must let that pass.
   */
  convert?(object: KubeObject, apiVersion: string): KubeObject | undefined;
}

export interface User {
  name: string;
  uid?: string;
  groups: readonly string[];
}
