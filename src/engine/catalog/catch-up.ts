import { LIMITS } from "../../meta/limits.ts";
import type { KubeObject } from "../../meta/object.ts";
import { messageOf, StatusError } from "../../meta/status.ts";
import { backoffMs } from "../../meta/time.ts";
import { parseStored } from "../stored.ts";
import { changeOf } from "../write/decide.ts";
import type { Job } from "./jobs.ts";
import type { ClusterData } from "./objects.ts";
import { readSettings, saveSetting, type Task } from "./schema.ts";
import type { LoggedChange } from "./store.ts";
import type { Transact, Transaction } from "./transaction.ts";
import { wakesOf } from "./wakes.ts";

/**
 * Work that must visit many stored objects. It goes a page at a time, while the cluster keeps serving.
 *
 *     drop    takes out an index that the Worker no longer has
 *     build   fills a new index
 *     wake    shows a controller each object that exists, as if it had just been made
 *     replay  shows a controller's watch the changes at which it threw, until it no longer throws
 */
export class CatchUp {
  readonly #data: ClusterData;
  readonly #transact: Transact;
  #tasks: readonly Task[] = [];
  /** What the open transaction has stored. It takes effect only if that commits. */
  #staged: readonly Task[] | undefined;
  #pageDueMs = 0;

  constructor(data: ClusterData, transact: Transact) {
    this.#data = data;
    this.#transact = transact;
    this.#staged = readSettings(data.store.sql).tasks;
    this.committed();
  }

  get size(): number {
    return this.#tasks.length;
  }

  /** Call last in each transaction. */
  store({ missed, tasks: changed }: Transaction): void {
    this.#staged = undefined;
    if (!changed && missed.length === 0) return;
    const { store, registry, host } = this.#data;
    const tasks = [...(changed ?? this.#tasks)];
    for (const { controller: name, revision } of missed) {
      // A controller with objects of its own needs no working watch: all of them can be woken.
      const type = registry.kindOf(name) ? "wake" : "replay";
      const after = type === "wake" ? 0 : revision - 1;
      const notBeforeMs = host.nowMs() + LIMITS.catchUp.retry.firstMs;
      const at = tasks.findIndex((task) => task.type === type && task.name === name && task.after <= after);
      const task = tasks[at] ?? { type, name, after, through: 0, failures: 0, notBeforeMs };
      tasks[at < 0 ? tasks.length : at] = { ...task, through: store.revision };
    }
    saveSetting(store.sql, "tasks", tasks);
    this.#staged = tasks;
  }

  committed(): void {
    if (!this.#staged) return;
    this.#tasks = this.#staged;
    const builds = this.#tasks.filter(({ type }) => type === "build");
    this.#data.indexes.unfinished = new Map(builds.map((task) => [task.name, task]));
  }

  /** `onIndexesBuilt` is called when the last unfinished index is whole. */
  *jobs(onIndexesBuilt: () => void): Generator<Job, void> {
    if (this.#tasks.length === 0) return;
    const { host, cluster, indexes } = this.#data;
    const dueMs = Math.max(this.#pageDueMs, Math.min(...this.#tasks.map(({ notBeforeMs }) => notBeforeMs)));
    const run = async (): Promise<void> => {
      const wasBuilding = indexes.unfinished.size > 0;
      // The pause lets requests in between two pages.
      this.#pageDueMs = host.nowMs() + 1;
      try {
        this.runPage();
        if (wasBuilding && indexes.unfinished.size === 0) onIndexesBuilt();
      } catch (error) {
        this.#pageDueMs = host.nowMs() + LIMITS.wakes.retry.maxMs;
        host.log({ level: "error", message: "background work failed", cluster, error: messageOf(error) });
      }
    };
    yield { dueMs, calls: LIMITS.alarms.calls / LIMITS.catchUp.pagesPerAlarm, run };
  }

  /** Works on the tasks that are due, in order, until a page's worth is done. */
  runPage(): void {
    const { host, store } = this.#data;
    const left = { rows: LIMITS.catchUp.pageRows, bytes: LIMITS.catchUp.pageBytes };
    for (let at = 0; at < this.#tasks.length && left.rows > 0 && left.bytes > 0; at++) {
      const task = this.#tasks[at];
      if (!task || task.notBeforeMs > host.nowMs()) continue;
      this.#transact((transaction) => {
        const rest = this.#advance(task, left, transaction);
        // An index that came back while it was being dropped has just been emptied, so its build must start anew.
        const restarts = (other: Task): boolean => task.type === "drop" && other.name === task.name;
        transaction.tasks = this.#tasks
          .toSpliced(at, 1, ...(rest ? [rest] : []))
          .map((other) => (restarts(other) ? { ...other, through: store.revision } : other));
        if (!rest) at--;
      });
    }
  }

  /** Returns what is left of the task. */
  #advance(task: Task, left: { rows: number; bytes: number }, transaction: Transaction): Task | undefined {
    const { store, indexes, host } = this.#data;
    if (task.type === "drop") {
      left.rows -= indexes.drop(task.name, left.rows);
      return left.rows > 0 ? undefined : task;
    }
    let { after, firstFailed } = task;
    const history = task.type === "replay";
    // An object that changes before its turn comes is met again at its new revision.
    const through = task.type === "wake" ? store.revision : task.through;
    for (const entry of store.versionsBetween(after, through, this.#resourcesOf(task), history, left.rows)) {
      if (left.bytes <= 0) return { ...task, after, firstFailed };
      const read = (revision: number): KubeObject | undefined => {
        const text = this.#textOf({ ...entry, revision });
        left.bytes -= text?.length ?? 0;
        return text === undefined ? undefined : parseStored(text);
      };
      const object = read(entry.revision);
      const previous = history && entry.revision > store.floorRevision ? entry.previous : null;
      const before = previous === null ? undefined : read(previous);
      if (object && !this.#visit(task, entry, before, object, transaction)) firstFailed ??= entry.revision;
      after = entry.revision;
      left.rows--;
    }
    if (left.rows <= 0) return { ...task, after, firstFailed };
    if (firstFailed === undefined) return undefined;
    const failures = task.failures + 1;
    const notBeforeMs = host.nowMs() + backoffMs(failures, LIMITS.catchUp.retry);
    return { type: "replay", name: task.name, after: firstFailed - 1, through, failures, notBeforeMs };
  }

  /** Returns false if a watch threw. */
  #visit(
    { type, name }: Task,
    entry: LoggedChange,
    before: KubeObject | undefined,
    object: KubeObject,
    transaction: Transaction,
  ): boolean {
    const data = this.#data;
    const kind = data.kinds.byId(entry.resource);
    if (type === "build") {
      transaction.reportIndexErrors(object, data.indexes.update(entry, undefined, object, name));
    } else if (data.registry.controllerFor(entry.resource)?.name === name) {
      transaction.wakeReconcilerOf(entry);
    } else if (kind) {
      const { addresses, failed } = wakesOf(data, changeOf(kind, before, object, entry.removed === 1), name);
      transaction.wake(addresses);
      return failed.length === 0;
    }
    return true;
  }

  /** Undefined stands for all of them. */
  #resourcesOf({ type, name }: Task): string[] | undefined {
    const { indexes, registry } = this.#data;
    const controller = registry.subscriber(name);
    const sources =
      type === "build"
        ? indexes.all.filter((index) => index.name === name)
        : controller && ("for" in controller ? [{ kind: controller.for }] : controller.watches);
    const ids = (sources ?? []).map(({ kind }) => (kind === "*" ? kind : kind.id));
    return ids.includes("*") ? undefined : ids;
  }

  /** A Secret under a lost key must not hold up the rest. */
  #textOf(version: LoggedChange): string | undefined {
    const { store, host, cluster } = this.#data;
    try {
      return store.textOf(version);
    } catch (error) {
      if (!(error instanceof StatusError)) throw error;
      host.log({ level: "error", message: "an upgrade left an object out", cluster, error: error.message });
      return undefined;
    }
  }
}
