import { reopen, type SmallSchema } from "../../sdk/sql.ts";
import type { Write } from "../../sdk/write.ts";
import type { Address } from "../address.ts";
import type { Alarm } from "../alarm.ts";
import type { Observer } from "../observer.ts";
import type { Host } from "../ports.ts";
import type { Basis, CatalogApi, Publication, Snapshot } from "../protocol.ts";
import type { Registry } from "../registry.ts";
import type { StoredBody } from "../stored.ts";

const CREATE_SLOTS = "CREATE TABLE slots (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID";
const SCHEMA: SmallSchema = { table: "slots", unmarkedVersion: 1, migrations: [[CREATE_SLOTS]] };

export type OutboxKey = `outbox/${string}`;

interface Contents extends Record<OutboxKey, { write: Write; basis: Basis }> {
  /** The object, as the Catalog last acknowledged it. */
  current: Snapshot;
  /** A write that the Catalog may or may not have. */
  pending: Publication;
  memory: unknown;
  retry: { failures: number; atMs: number; error: string };
}

const SHARES_ROW_WITH: Record<string, string> = { pending: "current", current: "pending" };

function isOutboxKey(name: string): name is OutboxKey {
  return name.startsWith("outbox/");
}

/**
 * All that a Reconciler stores, a row to each value. Until the first value is set, it has no storage at all.
 * `pending` and `current` take turns in one row, because settling a pending write tells what is current.
 */
export class ReconcilerStore {
  readonly #host: Host;
  readonly #alarm: Alarm;
  readonly #confidential: boolean;
  /** Each is text until it is read, so that a value is the same before an eviction and after. */
  readonly #values = new Map<string, string | { parsed: unknown }>();
  /** The names whose rows are out of date. */
  readonly #unstored = new Set<string>();
  readonly #rows = new Set<string>();
  #exists: boolean;

  constructor(host: Host, alarm: Alarm, confidential: boolean) {
    this.#host = host;
    this.#alarm = alarm;
    this.#confidential = confidential;
    const { sql } = host.storage;
    this.#exists = reopen(sql, SCHEMA);
    if (!this.#exists) return;
    for (const { name, value } of sql.query<{ name: string; value: StoredBody }>(
      "SELECT name, value FROM slots ORDER BY name",
    )) {
      this.#rows.add(name);
      this.#values.set(name, typeof value === "string" ? value : host.sealer.open(value, name));
    }
  }

  get empty(): boolean {
    return this.#values.size === 0;
  }

  get<Name extends keyof Contents>(name: Name): Contents[Name] | undefined {
    const value = this.#values.get(name);
    const read = typeof value === "string" ? { parsed: JSON.parse(value) } : value;
    if (read) this.#values.set(name, read);
    return read?.parsed;
  }

  /** Whether a restart would find a value, which may be an earlier one. */
  hasRow(name: keyof Contents): boolean {
    return this.#rows.has(name);
  }

  /** In the order in which they were set. */
  outbox(): OutboxKey[] {
    return [...this.#values.keys()].filter(isOutboxKey);
  }

  /** Undefined empties the key. */
  set<Name extends keyof Contents>(name: Name, value: Contents[Name] | undefined): void {
    if (!this.setLater(name, value)) return;
    // What is left of an earlier plan must not be taken for part of this one.
    if (isOutboxKey(name)) for (const other of this.#unstored) if (isOutboxKey(other)) this.#store(other);
    this.#store(name);
  }

  /**
   * For a change that a crash may undo, at the price of a repeated call. `flush` stores it, unless it has been replaced
   * by then, which saves a row and a commit. Says whether there is anything to store.
   */
  setLater<Name extends keyof Contents>(name: Name, value: Contents[Name] | undefined): boolean {
    if (value === undefined && !this.#values.delete(name)) return false;
    if (value !== undefined) this.#values.set(name, JSON.stringify(value));
    this.#unstored.add(name);
    return true;
  }

  flush(): void {
    if (!this.#values.has("pending")) this.#store("current");
    for (const name of this.#unstored) if (name !== "current") this.#store(name);
  }

  #store(name: string): void {
    if (!this.#unstored.delete(name)) return;
    const { storage, sealer } = this.#host;
    const kept = this.#values.get(name);
    if (kept === undefined) {
      if (this.#rows.delete(name)) storage.sql.query("DELETE FROM slots WHERE name = ?", name);
      return;
    }
    if (!this.#exists) {
      storage.sql.query(CREATE_SLOTS);
      this.#exists = true;
      this.#alarm.renewIfDeleted();
    }
    const text = typeof kept === "string" ? kept : JSON.stringify(kept.parsed);
    const value = this.#confidential ? sealer.seal(text, name) : text;
    const shared = SHARES_ROW_WITH[name];
    if (shared && !this.#rows.has(name) && this.#rows.delete(shared)) {
      storage.sql.query("UPDATE slots SET name = ?, value = ? WHERE name = ?", name, value, shared);
      this.#unstored.add(shared);
    } else storage.sql.query("INSERT OR REPLACE INTO slots VALUES (?, ?)", name, value);
    this.#rows.add(name);
  }

  deleteAll(): Promise<void> {
    for (const names of [this.#values, this.#unstored, this.#rows]) names.clear();
    this.#exists = false;
    return this.#alarm.deleteAll();
  }
}

export interface ReconcilerParts {
  address: Address;
  host: Host;
  registry: Registry;
  catalog: CatalogApi;
  store: ReconcilerStore;
  alarm: Alarm;
  observer: Observer;
  /** The calls that the running alarm has made. */
  spending: { calls: number };
}
