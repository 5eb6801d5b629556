import type { Kind } from "../../kinds/kind.ts";
import { type ClusterLimits, LIMITS } from "../../meta/limits.ts";
import { isDeleting, type KubeObject, type ObjectKey } from "../../meta/object.ts";
import { RecentMap } from "../../meta/recent-map.ts";
import { StatusError } from "../../meta/status.ts";
import type { Sealer } from "../../sdk/environment.ts";
import type { Sql } from "../../sdk/sql.ts";
import { atRevision, decodeBody, encodeBody, formatKey, parseStored, type StoredBody } from "../stored.ts";
import { RowBuffer } from "./buffer.ts";
import { LabelSpans } from "./label-spans.ts";
import { readSettings, saveSetting } from "./schema.ts";
import { Totals } from "./totals.ts";

const LOG_CHUNK_ROWS = 256;

/** A place in the change log. `logBytes` counts all that was ever written before it. */
interface Position {
  revision: number;
  logBytes: number;
}

interface Found {
  object: KubeObject;
  bytes: number;
}

export interface Version extends ObjectKey {
  revision: number;
}

export interface LoggedChange extends Version {
  previous: number | null;
  removed: number;
}

/**
 * The objects of one cluster, and their recent history: the log. Each change is a row with the next revision, which
 * points to the version that it replaced. The floor is the oldest revision from which the log is still whole.
 */
export class Store {
  readonly sql: Sql;
  readonly buffer: RowBuffer;
  readonly labelSpans: LabelSpans;
  readonly #sealer: Sealer;
  readonly recent = new RecentMap<Found>(LIMITS.readCache.objects);
  /** The current text of what was lately read or written. A change is read again several times by those whom it wakes. */
  readonly #texts: RecentMap<{ revision: number; text: string }>;
  readonly totals = new Totals();
  /** The resources that may have objects. */
  #populated: Set<string> | undefined;
  readonly #limits: ClusterLimits;
  /** Says how to bring a version up to its kind's current schema, if it may need that. */
  upgraderOf: (version: Version) => ((object: KubeObject) => KubeObject) | undefined = () => undefined;
  /** Called for each change to a resource, and with none when changes are undone. */
  onChange: (resource?: string) => void = () => {};
  #head: Position;
  #floor: Position;
  #openTransactions = 0;
  /** Counts the calls of `forget`, the one change that need not take a revision. */
  #forgotten = 0;

  constructor(sql: Sql, sealer: Sealer, limits: ClusterLimits) {
    this.#limits = limits;
    this.sql = sql;
    this.buffer = new RowBuffer(sql, limits.rowBufferBytes);
    this.#texts = new RecentMap(limits.cachedTexts, LIMITS.readCache.allTextBytes);
    this.labelSpans = new LabelSpans(sql);
    this.#sealer = sealer;
    const { floor, spentRevision } = readSettings(sql);
    const [last = floor] = sql.query<Position>(
      "SELECT revision, log_bytes AS logBytes FROM versions ORDER BY revision DESC LIMIT 1",
    );
    this.#floor = floor;
    this.#head = {
      revision: Math.max(last.revision, floor.revision, spentRevision),
      logBytes: Math.max(last.logBytes, floor.logBytes),
    };
  }

  get revision(): number {
    return this.#head.revision;
  }

  /** The oldest revision that can still be listed, or watched from. */
  get floorRevision(): number {
    return this.#floor.revision;
  }

  transaction<Result>(work: () => Result): Result {
    const [head, floor, forgotten] = [this.#head, this.#floor, this.#forgotten];
    const restoreBuffer = this.buffer.mark();
    this.#openTransactions++;
    try {
      return this.sql.transaction(() => {
        const result = work();
        if (this.#openTransactions === 1) this.buffer.save(this.revision);
        return result;
      });
    } catch (error) {
      // Most refusals come before any change, and leave the caches as they are.
      if (this.#head !== head || this.#forgotten !== forgotten) this.#clearCaches();
      restoreBuffer();
      [this.#head, this.#floor] = [head, floor];
      throw error;
    } finally {
      this.#openTransactions--;
    }
  }

  get(key: ObjectKey): KubeObject | undefined {
    return this.#load(key)?.object;
  }

  /** For readers, who may share an object: each Pod of a batch looks up the same namespace and the same owner. */
  getShared(key: ObjectKey): Found | undefined {
    const name = formatKey(key);
    const found = this.recent.get(name) ?? this.#load(key);
    if (found && found.bytes <= LIMITS.readCache.objectBytes) this.recent.set(name, found);
    return found;
  }

  /** Most kinds have no objects in most clusters, and watches ask after them on every change. */
  isEmpty(resource: string): boolean {
    this.#populated ??= new Set(this.resources());
    return !this.#populated.has(resource);
  }

  has(key: ObjectKey): boolean {
    return this.revisionOf(key) !== undefined;
  }

  /** That of the current version. */
  revisionOf(key: ObjectKey): number | undefined {
    const known = this.#texts.use(formatKey(key));
    if (known || this.isEmpty(key.resource)) return known?.revision;
    const statement = "SELECT revision FROM objects WHERE resource = ? AND namespace = ? AND name = ?";
    return this.sql.query<{ revision: number }>(statement, key.resource, key.namespace, key.name)[0]?.revision;
  }

  textOf(version: Version): string {
    const known = this.#texts.get(formatKey(version));
    if (known?.revision === version.revision) return this.#upgraded(version, known.text);
    const [row] = this.sql.query<{ body: StoredBody }>(
      "SELECT body FROM versions WHERE revision = ?",
      version.revision,
    );
    if (!row) throw new Error(`revision ${version.revision} is missing from the store`);
    return this.#upgraded(version, decodeBody(this.#sealer, version, row.body));
  }

  /** The resources that have objects, found by hopping from one to the next. */
  *resources(): Generator<string, void> {
    const after = "SELECT resource FROM objects WHERE resource > ? ORDER BY resource LIMIT 1";
    for (
      let [row] = this.sql.query<{ resource: string }>(after, "");
      row;
      [row] = this.sql.query(after, row.resource)
    ) {
      yield row.resource;
    }
  }

  /** Gives a change its revision, and returns the object as it is stored. */
  append(
    kind: Kind,
    key: ObjectKey,
    change: { before: KubeObject | undefined; object: KubeObject; removed: boolean; writeId?: string },
  ): { object: KubeObject; text: string } {
    const revision = this.revision + 1;
    const object = atRevision(change.object, revision);
    const text = JSON.stringify(object);
    const body = encodeBody(this.#sealer, kind, key, text);
    const previous = change.before ? Number(change.before.metadata.resourceVersion) : null;
    const keyValues = [key.resource, key.namespace, key.name];
    this.#head = { revision, logBytes: this.#head.logBytes + text.length };
    const logValues = [previous, Number(change.removed), this.#head.logBytes, body, change.writeId ?? null];
    this.sql.query("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", revision, ...keyValues, ...logValues);
    if (change.writeId) this.buffer.setAccepted({ ...key, revision, writeId: change.writeId });
    this.onChange(key.resource);
    this.totals.update(key, change.before, change.removed ? undefined : object);
    if (change.removed) this.forget(key);
    else {
      this.recent.delete(formatKey(key));
      this.#keepText(key, revision, text);
      this.#populated?.add(key.resource);
      this.labelSpans.add(key, object.metadata.labels);
      const values = [revision, Number(isDeleting(object)), JSON.stringify(object.metadata.labels ?? {})];
      this.sql.query("INSERT OR REPLACE INTO objects VALUES (?, ?, ?, ?, ?, ?)", ...keyValues, ...values);
    }
    return { object, text };
  }

  forget({ resource, namespace, name }: ObjectKey): void {
    this.#forgotten++;
    this.onChange(resource);
    for (const cache of [this.recent, this.#texts]) cache.delete(formatKey({ resource, namespace, name }));
    this.sql.query("DELETE FROM objects WHERE resource = ? AND namespace = ? AND name = ?", resource, namespace, name);
  }

  /** Moves time on without a change, so that a refusal comes after all that was based on the time before it. */
  spendRevision(): void {
    this.#head = { ...this.#head, revision: this.revision + 1 };
    saveSetting(this.sql, "spentRevision", this.revision);
  }

  checkReadable(revision: number): void {
    checkRevision(revision, this.floorRevision, this.revision);
  }

  /** Reads a few rows at a time, so that a reader who stops early is not billed for the rest of the log. */
  *logAfter(revision: number, resource: string): Generator<LoggedChange, void> {
    for (let after: number | undefined = revision; after !== undefined; ) {
      const chunk: LoggedChange[] = this.sql.query(
        `SELECT revision, resource, namespace, name, previous, removed FROM versions
         WHERE revision > ? AND resource = ? ORDER BY revision LIMIT ?`,
        after,
        resource,
        LOG_CHUNK_ROWS,
      );
      yield* chunk;
      after = chunk[LOG_CHUNK_ROWS - 1]?.revision;
    }
  }

  /** The current versions in a range of revisions, or with `history` all that are still stored. */
  versionsBetween(
    after: number,
    through: number,
    resources: readonly string[] | undefined,
    history: boolean,
    limit: number,
  ): LoggedChange[] {
    if (!history && resources?.every((resource) => this.isEmpty(resource))) return [];
    return this.sql.query<LoggedChange>(
      `SELECT revision, resource, namespace, name, previous, removed FROM versions v
       WHERE revision > ?1 AND revision <= ?2 AND (?3 IS NULL OR resource IN (SELECT value FROM json_each(?3)))
         AND (?4 OR revision = (SELECT revision FROM objects WHERE (resource, namespace, name) = (v.resource, v.namespace, v.name)))
       ORDER BY revision LIMIT ?5`,
      after,
      through,
      resources ? JSON.stringify(resources) : null,
      Number(history),
      limit,
    );
  }

  /** Raises the floor if the log has outgrown its bounds. */
  compact(): void {
    const { logChanges: changes, logBytes: bytes, compactionChanges } = this.#limits;
    const [head, floor] = [this.#head, this.#floor];
    if (head.revision - floor.revision < changes + compactionChanges && head.logBytes - floor.logBytes < bytes) return;
    const [next = head] = this.sql.query<Position>(
      `SELECT revision, log_bytes AS logBytes FROM versions
       WHERE revision >= ? AND log_bytes >= ? ORDER BY revision LIMIT 1`,
      Math.max(floor.revision + 1, head.revision - changes),
      head.logBytes - bytes * 0.9,
    );
    const range = [floor.revision, next.revision];
    this.sql.query(
      "DELETE FROM versions WHERE revision IN (SELECT previous FROM versions WHERE revision > ? AND revision <= ?)",
      ...range,
    );
    this.sql.query("DELETE FROM versions WHERE revision > ? AND revision <= ? AND removed", ...range);
    this.#raiseFloor(next);
  }

  /** Drops all history, once every object is forgotten. Revisions go on from where they were. */
  truncate(): void {
    this.spendRevision();
    this.#raiseFloor(this.#head);
    for (const table of ["versions", "entries", "tallies"]) this.sql.query(`DELETE FROM ${table}`);
    this.totals.clear();
  }

  #clearCaches(): void {
    for (const cache of [this.labelSpans, this.totals, this.recent, this.#texts]) cache.clear();
    this.#populated = undefined;
    this.onChange();
  }

  #load(key: ObjectKey): Found | undefined {
    const current = this.#texts.get(formatKey(key)) ?? this.#readText(key);
    const text = current && this.#upgraded({ ...key, revision: current.revision }, current.text);
    return text === undefined ? undefined : { object: parseStored(text), bytes: text.length };
  }

  #readText(key: ObjectKey): { revision: number; text: string } | undefined {
    if (this.isEmpty(key.resource)) return undefined;
    const [row] = this.sql.query<{ revision: number; body: StoredBody }>(
      "SELECT revision, body FROM objects o JOIN versions USING (revision) WHERE o.resource = ? AND o.namespace = ? AND o.name = ?",
      key.resource,
      key.namespace,
      key.name,
    );
    if (!row) return undefined;
    const text = decodeBody(this.#sealer, key, row.body);
    this.#keepText(key, row.revision, text);
    return { revision: row.revision, text };
  }

  #keepText(key: ObjectKey, revision: number, text: string): void {
    if (text.length <= LIMITS.readCache.textBytes) this.#texts.set(formatKey(key), { revision, text }, text.length);
    else this.#texts.delete(formatKey(key));
  }

  #upgraded(version: Version, text: string): string {
    const upgrade = this.upgraderOf(version);
    return upgrade ? JSON.stringify(upgrade(parseStored(text))) : text;
  }

  #raiseFloor(floor: Position): void {
    this.#floor = floor;
    saveSetting(this.sql, "floor", floor);
    this.buffer.spill();
    // Whatever is based before the floor is refused outright, so older results have nothing left to decide.
    this.sql.query("DELETE FROM verdicts WHERE revision < ?", floor.revision);
  }
}

/** Refuses a revision that history no longer reaches back to, or has not yet reached. */
export function checkRevision(asked: number, floor: number, current: number): void {
  if (asked < floor) throw new StatusError("Expired", `too old resource version: ${asked} (${floor})`);
  if (asked > current) throw tooLargeRevision(asked, current);
}

/** Clients know this cause, and list again. */
export function tooLargeRevision(asked: number, current: number): StatusError {
  return new StatusError("Timeout", `Too large resource version: ${asked}, current: ${current}`, {
    causes: [{ reason: "ResourceVersionTooLarge", message: "Too large resource version" }],
    retryAfterSeconds: 1,
  });
}
