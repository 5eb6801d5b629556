import type { KubeObject, ObjectKey, ObjectName } from "../meta/object.ts";
import type { Status } from "../meta/status.ts";
import type { User, WriteRequest } from "../sdk/admission.ts";
import type { Explanation } from "../sdk/plan.ts";
import type { EventNote, ObjectReference, Write } from "../sdk/write.ts";
import type { Address } from "./address.ts";
import type { Filter } from "./filter.ts";
import type { CallsNeeded, Progress, Unfinished } from "./write/calls.ts";
import type { Decision } from "./write/decision.ts";

// The calls between the stateless Worker, the Catalog, Reconcilers and actors.

export interface Wakeable {
  /** Arms the alarm and returns. It makes no call, so that two objects never call each other in a circle. */
  wake(news?: News): Promise<void>;
}

export interface ReconcilerApi extends Wakeable {
  get(): Promise<KubeObject | undefined>;
  write(write: Write, writer: Writer): Promise<Decision | Unfinished>;
  explain(): Promise<Explained>;
  /** Forgets everything, because the cluster is being deleted or restored. */
  erase(): Promise<void>;
}

/** Every call fails with NotFound if the cluster does not exist. */
export interface CatalogApi {
  lookup(key: ObjectKey): Promise<Snapshot>;
  list(request: PageRequest): Promise<Page>;
  ask(query: string, question: unknown): Promise<unknown>;
  /** One write to a plain kind. */
  write(write: Write, writer?: Writer): Promise<Decision | Unfinished>;

  observe(address: Address, options?: ObservationOptions): Promise<Observation>;
  /** A plan's writes to plain kinds: all of them, or none. The plan's status is published if they all land. */
  commit(batch: Batch, status?: Publication): Promise<CommitResult>;
  /** A Reconciler's write to its own object. However often and however late it comes, it has one result. */
  publish(publication: Publication, progress?: Progress, wanted?: HintWanted): Promise<PublishResult>;

  describe(): Promise<ClusterInfo>;
  metrics(): Promise<Metrics>;
  /** Reaches D1, and creates or migrates its table. */
  checkEvents(): Promise<void>;
  /** Every object but Events, in pages, as of the first page's revision. Secrets come out in clear. */
  dump(cursor?: DumpCursor): Promise<{ items: string[]; next?: DumpCursor }>;
  /**
   * Replaces the cluster's contents. Send "clear" until it answers `done`, then "load" for each page of objects, then
   * "finish". Until then controllers are held and requests refused; a restore that broke off is simply run again.
   */
  restore(step: RestoreStep): Promise<{ done: boolean }>;

  /** With `preview`, it makes or renews a cluster that expires. Neither sort of cluster ever becomes the other. */
  create(preview?: { ttlMs?: number }): Promise<{ created: boolean; info: ClusterInfo }>;
  /** Starts to delete the cluster. It leaves the directory when nothing of it is left. */
  destroy(options?: { force?: boolean; onlyPreview?: boolean }): Promise<{ waitingFor: string[] }>;
  /** The names of the other clusters, which the default one keeps. */
  directory(): Promise<{ name: string; createdAtMs: number; expiresAtMs: number | null }[]>;
  /** Adds a name to the directory. Returns a revision above any that a deleted cluster had. */
  enlist(name: string, expiresAtMs?: number): Promise<number>;
  /** For a renewal. Unlike `enlist`, it cannot bring back a name if it arrives late. */
  noteExpiry(name: string, expiresAtMs: number): Promise<void>;
  delist(name: string, lastRevision: number): Promise<void>;
}

/** A user over HTTP, or a controller with what it had observed. */
export interface Writer {
  isSeed?: boolean;
  user?: User;
  basis?: Basis;
  /** Any revision that the cluster has lately had. A new object's Reconciler then need not ask for one. */
  seenRevision?: number;
  progress?: Progress;
}

/** What a plan was computed from. The Catalog refuses its writes once that is out of date. */
export interface Basis {
  address: Address;
  revision: number;
  observationId?: number;
  /** With no generation, any will do. */
  owner?: { reference: ObjectReference; generation: number | undefined; deleting: boolean };
}

export interface Snapshot {
  object: KubeObject | undefined;
  revision: number;
}

export interface ObservationOptions {
  explaining?: boolean;
  afterFailure?: boolean;
}

/** `gone` means that there is nothing to reconcile: the cluster is gone, or the object that the controller is for. */
export type Observation = { gone: true } | ({ gone: false; id?: number; observed: unknown } & Snapshot);

/** An observation that the Catalog sends unasked, with a wake or an answer. Its receiver is free to ignore it. */
export type Hint = Observation & { gone: false; madeAtMs: number };

/** What a wake, or the answer to a write, says of the cluster. */
export interface News {
  /** The Catalog's revision as it was sent. Without one, the receiver must ask for its next observation. */
  revision?: number;
  hint?: Hint;
}

/** Asks for a hint with the answer, unless the observation with this id is still the last that the address was sent. */
export interface HintWanted {
  address: Address;
  observationId?: number;
}

export interface Batch {
  basis: Basis;
  /** The sender observes again if the answer says `woken`, and also if none comes. So it needs no wake for this batch. */
  takesWake?: boolean;
  writes: readonly Write[];
  events?: readonly EventNote[];
  /** By the position of the write. */
  progress?: Record<number, Progress>;
}

export interface CommitResult extends News {
  changed?: boolean;
  /** The batch wakes its own sender, and this answer is that wake. */
  woken?: boolean;
  /** The answer to the status that came with the batch. */
  published?: PublishResult;
  /** How many of the writes were taken. The rest are left for another batch. */
  taken?: number;
  refusal?: { index: number; status: Status };
  /** The writes that wait for calls. If there are any, nothing has landed. */
  unfinished?: (Unfinished & { index: number })[];
}

export interface Publication {
  writeId: string;
  /** The Catalog's revision when the Reconciler last heard of this name. */
  basedOnRevision: number;
  previousResourceVersion: string | undefined;
  key: ObjectKey;
  object: KubeObject;
  removed: boolean;
  dryRun?: boolean;
  /** The object broke its kind's rules, but a mutating step may yet mend it. */
  unvalidated?: boolean;
  /** A status that counts on a batch having landed, and so is taken only in the same call. */
  needsBatch?: boolean;
  /** It is sent again. Whatever its Reconciler sent before, and may have forgotten in a crash, must not land after it. */
  settles?: boolean;
  request: WriteRequest;
  basis?: Basis;
  events?: readonly EventNote[];
}

/** Whatever the answer, the snapshot is what the name now holds. */
export interface PublishResult extends Snapshot {
  answer: "accepted" | "stale" | Status;
  warnings?: string[];
  /** With "stale": the write may be published again with the replies to these. */
  calls?: CallsNeeded["calls"];
  hint?: Hint;
}

export interface Explained extends Explanation {
  /** What the controller would write now. */
  nextWrites: string[];
  looksAgainAtMs: number | undefined;
  lastError: string | undefined;
}

export interface PageRequest {
  filter: Filter;
  limit: number;
  /** As of this revision. The newest, unless given. */
  revision?: number;
  after?: ObjectName;
  /** The room that the caller has. Given this, a page is empty if its first object is larger. */
  maxBytes?: number;
}

export interface Page {
  /** JSON texts, so that a list is passed on without being parsed. */
  items: string[];
  revision: number;
  /** Where the next page starts. A page may be short, even empty, and still not be the last. */
  next?: ObjectName;
}

export interface DumpCursor {
  revision: number;
  resource: string;
  after?: ObjectName;
}

export type RestoreStep = { step: "clear" } | { step: "load"; objects: readonly unknown[] } | { step: "finish" };

export interface ClusterInfo {
  /** Differs between two clusters that had the same name. */
  uid: string;
  createdAtMs: number;
  phase: "Active" | "Restoring" | "Terminating";
  /** While it is still Active: it is to be deleted, once the objects that hold that up have gone. */
  deleting?: boolean;
  /** Only a preview has it. It is no object, so nothing that is written or restored into the cluster can change it. */
  expiry?: { atMs: number; ttlMs: number };
}

/** Rows are counted from when the object last woke. */
export interface StorageUsage {
  rowsRead: number;
  rowsWritten: number;
  storageBytes: number;
}

export interface Metrics extends StorageUsage {
  revision: number;
  /** By controller. They count the observations sent, used or not, and are saved only now and then, so they are not exact. */
  reconciles: Record<string, number>;
  reconcileErrors: Record<string, number>;
  wakeBacklog: number;
  eventBacklog: number;
  droppedEvents: number;
  watchers: number;
}
