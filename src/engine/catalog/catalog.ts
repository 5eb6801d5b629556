import { newUid } from "../../meta/identity.ts";
import { LIMITS } from "../../meta/limits.ts";
import type { ObjectKey } from "../../meta/object.ts";
import { forbidden, type KindNames, notFound, StatusError } from "../../meta/status.ts";
import { hasSchema, migrate } from "../../sdk/sql.ts";
import type { Write } from "../../sdk/write.ts";
import { type Address, DEFAULT_CLUSTER } from "../address.ts";
import { Alarm } from "../alarm.ts";
import { encodeFeedMessage, type Watcher } from "../feed.ts";
import type { EventDatabase, Host } from "../ports.ts";
import type * as protocol from "../protocol.ts";
import type { Registry } from "../registry.ts";
import type { Progress, Unfinished } from "../write/calls.ts";
import type { Decision } from "../write/decision.ts";
import { dump, restore } from "./backup.ts";
import { type CatalogParts, OpenCluster } from "./cluster.ts";
import { deliverWake } from "./delivery.ts";
import { checkSort, delist, enlist, isGoing, listClusters, stillBeingDeleted } from "./directory.ts";
import { commit, hasLanded, outdatePublishes, publish } from "./fences.ts";
import { type Job, JobRunner } from "./jobs.ts";
import type { Backlog } from "./lists.ts";
import { CatalogReader } from "./reader.ts";
import { CATALOG_MIGRATIONS, readSettings, saveSetting } from "./schema.ts";
import { Teardown } from "./teardown.ts";
import { plantSeeds, upgrade } from "./upgrade.ts";
import { Watchers } from "./watchers.ts";

const CLUSTERS: KindNames = { id: "clusters", group: "", kind: "Cluster", plural: "clusters" };

/**
 * One cluster's record: it orders every change, serves lists and watches, and notes whom each change must wake. The
 * default cluster always exists. Asking after any other that does not leaves no storage.
 */
export class Catalog implements protocol.CatalogApi {
  readonly watchers: Watchers;
  readonly #parts: CatalogParts;
  readonly #jobRunner: JobRunner;
  #open: OpenCluster | undefined;
  #teardown: Teardown | undefined;

  constructor(cluster: string, host: Host, registry: Registry, database: EventDatabase) {
    this.watchers = new Watchers(registry);
    this.#parts = { cluster, host, registry, database, watchers: this.watchers, alarm: new Alarm(host) };
    this.#jobRunner = new JobRunner(host, this.#parts.alarm, () => this.#open?.data.store.revision ?? 0);
  }

  async lookup(key: ObjectKey): Promise<protocol.Snapshot> {
    const cluster = this.#active();
    // Read first, so that the object is at least as new as the revision.
    const { revision } = cluster.data.store;
    return { revision, object: await cluster.storageOf(key.resource).get(key) };
  }

  async list(request: protocol.PageRequest): Promise<protocol.Page> {
    return this.#active().storageOf(request.filter.resource).list(request);
  }

  async write(write: Write, writer: protocol.Writer = {}): Promise<Decision | Unfinished> {
    return this.#active().storageOf(write.key.resource).write(write, writer);
  }

  async ask(name: string, question: unknown): Promise<unknown> {
    const { data } = this.#active();
    const query = data.registry.queries.get(name);
    if (!query) {
      const message = `no extension declares the query "${name}": a deploy may be under way`;
      throw new StatusError("ServiceUnavailable", message, { retryAfterSeconds: 1 });
    }
    return query.answer(question, new CatalogReader(data));
  }

  /** Sends what came after a revision, and then each change as it commits. Says whether the watcher stays open. */
  async watch(watcher: Watcher, afterRevision: number, maxBytes?: number): Promise<boolean> {
    const start = ({ complete, ...message }: Backlog): boolean => {
      watcher.send(encodeFeedMessage(message));
      if (complete) this.watchers.add(watcher);
      else watcher.close();
      return complete;
    };
    try {
      const storage = this.#active().storageOf(watcher.filter.resource);
      const { watchers } = this.#parts.registry.limits;
      if (this.watchers.size >= watchers) {
        const message = `a cluster may have at most ${watchers} watchers`;
        throw new StatusError("TooManyRequests", message, { retryAfterSeconds: 5 });
      }
      return await storage.watch(watcher.filter, afterRevision, start, maxBytes);
    } catch (error) {
      if (!(error instanceof StatusError)) throw error;
      return start({ revision: afterRevision, lines: "", refusal: error.status, complete: false });
    }
  }

  async observe(address: Address, options?: protocol.ObservationOptions): Promise<protocol.Observation> {
    const cluster = this.#find();
    const isKnown = this.#parts.registry.subscriber(address.controller) !== undefined;
    if (!cluster || cluster.info.phase === "Terminating" || !isKnown) return { gone: true };
    cluster.checkActive();
    return cluster.observations.answer(address, options);
  }

  async commit(batch: protocol.Batch, status?: protocol.Publication): Promise<protocol.CommitResult> {
    const cluster = this.#active();
    const { observations, data } = cluster;
    const { address, observationId } = batch.basis;
    const result = commit(cluster, batch);
    const batchHasLanded = hasLanded(batch, result);
    const published = status && publish(cluster, status, { batchHasLanded });
    const runsAgain = result.woken || !observations.isLatest(address, observationId);
    const hint = batch.takesWake && batchHasLanded && runsAgain ? observations.hint(address) : undefined;
    return { ...result, published, hint, revision: data.store.revision };
  }

  async publish(
    publication: protocol.Publication,
    progress?: Progress,
    wanted?: protocol.HintWanted,
  ): Promise<protocol.PublishResult> {
    const cluster = this.#require();
    const { observations } = cluster;
    const result = publish(cluster, publication, { progress });
    if (publication.settles) return { ...result, revision: outdatePublishes(cluster, publication.key) };
    const runsAgain = wanted && !observations.isLatest(wanted.address, wanted.observationId);
    return runsAgain && result.answer === "accepted" ? { ...result, hint: observations.hint(wanted.address) } : result;
  }

  async metrics(): Promise<protocol.Metrics> {
    const { data, counters, wakes, events } = this.#require();
    const sizes = { wakeBacklog: wakes.size, watchers: this.watchers.size, ...data.host.storage.usage() };
    return { revision: data.store.revision, ...counters.values, ...sizes, ...events.metrics() };
  }

  async checkEvents(): Promise<void> {
    await this.#require().events.check();
  }

  async dump(cursor?: protocol.DumpCursor): ReturnType<protocol.CatalogApi["dump"]> {
    return dump(this.#active().data, cursor);
  }

  async restore(step: protocol.RestoreStep): Promise<{ done: boolean }> {
    return restore(this.#require(), step);
  }

  async describe(): Promise<protocol.ClusterInfo> {
    return (this.#find() ?? this.#require()).info;
  }

  async create(preview?: { ttlMs?: number }): ReturnType<protocol.CatalogApi["create"]> {
    const { cluster: name, host } = this.#parts;
    const found = this.#findToKeep(preview !== undefined);
    const ttlMs = preview?.ttlMs ?? found?.info.expiry?.ttlMs ?? LIMITS.previews.defaultTtlMs;
    const expiry = preview && { atMs: host.nowMs() + ttlMs, ttlMs };
    // Listed first, so that a crash leaves a name with nothing behind it, and never a cluster that nobody can find.
    const root = host.peers.catalog(DEFAULT_CLUSTER);
    const firstRevision = found ? 0 : await root.enlist(name, expiry?.atMs);
    if (found && expiry) await root.noteExpiry(name, expiry.atMs);
    const existing = this.#findToKeep(preview !== undefined);
    if (found && !existing) throw stillBeingDeleted(name);
    const cluster = existing ?? this.#start(firstRevision, expiry);
    if (expiry) cluster.amend({ expiry });
    return { created: !existing, info: cluster.info };
  }

  async destroy({ force = false, onlyPreview = false } = {}): Promise<{ waitingFor: string[] }> {
    const { cluster: name } = this.#parts;
    const cluster = this.#find() ?? this.#require();
    if (onlyPreview) checkSort(name, cluster.info, true);
    if (name === DEFAULT_CLUSTER) throw forbidden(CLUSTERS, name, "this cluster may not be deleted");
    return { waitingFor: this.#delete(cluster, force) };
  }

  async directory(): ReturnType<protocol.CatalogApi["directory"]> {
    return listClusters(this.#require().data);
  }

  async enlist(name: string, expiresAtMs?: number): Promise<number> {
    return enlist(this.#require().data, name, expiresAtMs);
  }

  async noteExpiry(name: string, expiresAtMs: number): Promise<void> {
    this.#require().data.store.sql.query("UPDATE clusters SET expires_ms = ? WHERE name = ?", expiresAtMs, name);
  }

  async delist(name: string, lastRevision: number): Promise<void> {
    delist(this.#require().data, name, lastRevision);
  }

  alarm(): Promise<void> {
    return this.#parts.alarm.handle(async () => {
      const nextMs = await this.#jobRunner.run(() => this.#jobs());
      this.#open?.wakes.sweep();
      return nextMs;
    });
  }

  *#jobs(): Generator<Job, void> {
    const cluster = this.#find();
    if (!cluster) return;
    const expiresAtMs = this.#expireIfDue(cluster);
    if (expiresAtMs !== undefined) yield { dueMs: expiresAtMs, run: async () => void this.#expireIfDue(cluster) };
    const { phase, deleting } = cluster.info;
    if (phase === "Active" && deleting && cluster.holdingDeletion.length === 0) this.#terminate(cluster);
    if (cluster.info.phase !== "Terminating") {
      yield* cluster.catchUp.jobs(() => plantSeeds(cluster));
      yield* cluster.events.jobs();
    }
    // Wakes come after those, because a run in the Catalog may use up the turn.
    if (phase !== "Restoring") yield* cluster.wakes.jobs();
    if (cluster.info.phase !== "Terminating") return;
    this.#teardown ??= new Teardown(cluster, () => {
      [this.#open, this.#teardown] = [undefined, undefined];
      return this.#parts.alarm.deleteAll();
    });
    yield* this.#teardown.jobs();
  }

  /** Returns the resources that the deletion waits for. */
  #delete(cluster: OpenCluster, force = false): string[] {
    const waitingFor = force || cluster.info.phase !== "Active" ? [] : cluster.holdingDeletion;
    if (waitingFor.length === 0) this.#terminate(cluster);
    else {
      cluster.transact((transaction) => transaction.wakeKeyedControllers());
      cluster.enter("Active", true);
    }
    return waitingFor;
  }

  /** Returns the expiry, if it is still to come. */
  #expireIfDue(cluster: OpenCluster): number | undefined {
    const { expiry } = cluster.info;
    if (!expiry || isGoing(cluster.info)) return undefined;
    if (this.#parts.host.nowMs() < expiry.atMs) return expiry.atMs;
    this.#delete(cluster);
    return undefined;
  }

  /** The clock decides between a renewal and the expiry, however late the alarm is. */
  #findToKeep(asPreview: boolean): OpenCluster | undefined {
    const cluster = this.#find();
    if (!cluster) return undefined;
    this.#expireIfDue(cluster);
    if (isGoing(cluster.info)) throw stillBeingDeleted(this.#parts.cluster);
    checkSort(this.#parts.cluster, cluster.info, asPreview);
    return cluster;
  }

  #terminate(cluster: OpenCluster): void {
    cluster.enter("Terminating");
    this.watchers.closeAll();
  }

  #find(): OpenCluster | undefined {
    if (this.#open) return this.#open;
    const exists = this.#parts.cluster === DEFAULT_CLUSTER || hasSchema(this.#parts.host.storage.sql);
    return exists ? this.#start() : undefined;
  }

  #require(): OpenCluster {
    const cluster = this.#find();
    if (!cluster || cluster.info.phase === "Terminating") throw notFound(CLUSTERS, this.#parts.cluster);
    return cluster;
  }

  #active(): OpenCluster {
    const cluster = this.#require();
    cluster.checkActive();
    return cluster;
  }

  #start(firstRevision = 0, expiry?: protocol.ClusterInfo["expiry"]): OpenCluster {
    const { host, alarm } = this.#parts;
    const { sql } = host.storage;
    migrate(sql, CATALOG_MIGRATIONS);
    let info = readSettings(sql).cluster;
    if (!info) {
      info = { uid: newUid(host.random), createdAtMs: host.nowMs(), phase: "Active", ...(expiry && { expiry }) };
      saveSetting(sql, "cluster", info);
      // What is based before the floor is refused, so a late call or a watch from an earlier cluster cannot land here.
      if (firstRevision > 0) saveSetting(sql, "floor", { revision: firstRevision, logBytes: 0 });
    }
    const cluster = new OpenCluster(this.#parts, info, deliverWake);
    upgrade(cluster);
    // The stored alarm should cover this, unless the platform has given up on it.
    const backlog = cluster.wakes.size + cluster.catchUp.size + cluster.events.metrics().eventBacklog;
    if (backlog > 0 || isGoing(info) || (info.expiry && info.expiry.atMs <= host.nowMs())) alarm.runSoon();
    this.#open = cluster;
    return cluster;
  }
}
