import type { Kind } from "../../kinds/kind.ts";
import { canonicalJson, valueAt } from "../../meta/json.ts";
import { isDeleting, type KubeObject, type ObjectKey } from "../../meta/object.ts";
import { messageOf, StatusError } from "../../meta/status.ts";
import type { Counted, Grouping, Index, IndexStart, Tally } from "../../sdk/reader.ts";
import type { Sql } from "../../sdk/sql.ts";
import { type ByResource, byResource, groupKindOf, type Registry } from "../registry.ts";
import { compareAsSqlite, type RowBuffer } from "./buffer.ts";
import { Entries, type Entry } from "./entries.ts";
import type { Store, Version } from "./store.ts";

/** An index over one kind, or over all of them. */
export type StoredIndex = (Omit<Index, "kind"> | Omit<Tally, "kind">) & { kind: Kind | "*"; servesLists?: true };

/** A change to one count. */
interface Delta {
  row: [name: string, key: string, summary: string];
  delta: number;
}

/** The key under which a grouping counts its groups. Their members are entries, with the group as the key. */
const GROUPS = "@groups";
const NO_LIMIT = -1;
const NONE: readonly Entry[] = [];

export const DEPENDENTS = "@owner";
export const DEFINITIONS = "@defines";

export function fieldIndexName({ id, indexedField }: Pick<Kind, "id" | "indexedField">): string {
  return `@${id}:${indexedField}`;
}

/** Keeps every index and tally current, in the transaction of each change. */
export class Indexes {
  readonly all: readonly StoredIndex[];
  readonly #sql: Sql;
  readonly #buffer: RowBuffer;
  /** A batch of a thousand Pods changes one count, so counts are gathered and written once. */
  readonly #deltas = new Map<string, Delta>();
  readonly #entries: Entries;
  readonly #byResource: ByResource<StoredIndex>;
  readonly #groupings: readonly Grouping[];

  /** The indexes that are still being built, each with the revisions whose objects it lacks. */
  unfinished: ReadonlyMap<string, { after: number; through: number }> = new Map();

  constructor(store: Store, registry: Registry) {
    this.#sql = store.sql;
    this.#buffer = store.buffer;
    this.#entries = new Entries(store);
    this.all = [...ownIndexes(registry), ...registry.indexes];
    this.#byResource = byResource(this.all, ({ kind }) => kind);
    this.#groupings = registry.indexes.filter((index): index is Grouping => "joins" in index);
  }

  /** An index that throws leaves the object out, so that one extension's bug stops nobody else. Returns the errors. */
  update(key: ObjectKey, before: KubeObject | undefined, after: KubeObject | undefined, only?: string): string[] {
    const errors: string[] = [];
    for (const index of this.#byResource(key.resource)) {
      if (only !== undefined && index.name !== only) continue;
      const old = before && this.#holds(index.name, before) ? entriesOf(index, before) : NONE;
      const fresh = after ? entriesOf(index, after, errors) : NONE;
      if (areSameEntries(old, fresh)) continue;
      if ("entries" in index) this.#entries.replace(index.name, key, old, fresh, !index.servesLists);
      else {
        for (const entry of old) this.#count(index.name, entry, -1);
        for (const entry of fresh) this.#count(index.name, entry, 1);
      }
    }
    return errors;
  }

  /** An index that is half built would give a wrong answer. */
  checkBuilt(name: string): void {
    if (!this.unfinished.has(name)) return;
    const message = `the index "${name}" is being built after an upgrade`;
    throw new StatusError("ServiceUnavailable", message, { retryAfterSeconds: 1 });
  }

  /** All updates go inside this, and this inside a transaction. */
  batch<Result>(work: () => Result): Result {
    try {
      const result = work();
      this.#flush();
      return result;
    } finally {
      this.#deltas.clear();
    }
  }

  /** Writes the gathered counts, and moves each key that they touch to the group where it now belongs. */
  #flush(): void {
    if (this.#deltas.size === 0) return;
    const moves = this.#groupings.flatMap((grouping) =>
      [...this.#changedKeys(grouping)].map((key) => ({ grouping, key, old: this.#placeOf(grouping, key) })),
    );
    this.#writeCounts();
    for (const { grouping, key, old } of moves) {
      const fresh = this.#placeOf(grouping, key);
      this.#entries.replace(grouping.name, { resource: "", namespace: "", name: key }, old, fresh);
      for (const entry of old) this.#count(grouping.name, { key: GROUPS, order: entry.key }, -1);
      for (const entry of fresh) this.#count(grouping.name, { key: GROUPS, order: entry.key }, 1);
    }
    this.#writeCounts();
  }

  #changedKeys({ name, joins }: Grouping): Set<string> {
    const changed = this.#deltas
      .values()
      .filter(({ row, delta }) => delta !== 0 && [name, joins.name].includes(row[0]));
    return new Set(changed.map(({ row }) => row[1]));
  }

  /** Where a key belongs, by the counts that are stored. A grouping that throws leaves the key out, as an index does. */
  #placeOf(grouping: Grouping, key: string): Entry[] {
    const [own] = this.#storedCounts(grouping.name, key, 1);
    if (!own) return [];
    const joined = this.#storedCounts(grouping.joins.name, key, NO_LIMIT);
    try {
      const counts = joined.map(({ summary, count }) => ({ summary: JSON.parse(summary), count }));
      const { group, order = "" } = grouping.place(JSON.parse(own.summary), counts);
      return [{ key: canonicalJson(group ?? null), order }];
    } catch {
      return [];
    }
  }

  #writeCounts(): void {
    for (const { row, delta } of this.#deltas.values()) {
      if (delta === 0) continue;
      const sum = delta + (this.#buffer.get("tallies", ...row)?.[3] ?? 0);
      if (sum === 0) this.#buffer.delete("tallies", ...row);
      else this.#buffer.set("tallies", [...row, sum]);
    }
    this.#deltas.clear();
  }

  /** Takes out some of an index's rows, and says how many. */
  drop(name: string, limit: number): number {
    this.#buffer.spill();
    const tables = {
      entries: "index_name, key, position, resource, namespace, name",
      tallies: "index_name, key, summary",
    };
    return Object.entries(tables).flatMap(([table, columns]) => {
      const page = `SELECT ${columns} FROM ${table} WHERE index_name = ? LIMIT ?`;
      return this.#sql.query(`DELETE FROM ${table} WHERE (${columns}) IN (${page}) RETURNING 1`, name, limit);
    }).length;
  }

  find(name: string, key: string, limit: number, resource?: string, namespace?: string): Version[] {
    this.checkBuilt(name);
    return this.#entries.find(name, key, limit, resource, namespace);
  }

  findFrom(name: string, key: string, limit: number, start: IndexStart): Version[] {
    this.checkBuilt(name);
    return this.#entries.findFrom(name, key, limit, start);
  }

  counts(tally: Tally, key: string, limit: number): Counted<string>[] {
    this.checkBuilt(tally.name);
    // A watch may count after each change of a batch, so other tallies are left to gather.
    if ("joins" in tally || this.#deltas.values().some(({ row }) => row[0] === tally.name)) this.#flush();
    return key === GROUPS && "joins" in tally ? [] : this.#storedCounts(tally.name, key, limit);
  }

  countsAmong(tally: Tally, key: string, summaries: readonly unknown[]): Counted<string>[] {
    this.checkBuilt(tally.name);
    this.#flush();
    const wanted = summaries.map((summary) => canonicalJson(summary ?? null));
    const stored = this.#sql.query<Counted<string>>(
      "SELECT summary, count FROM tallies WHERE index_name = ? AND key = ? AND summary IN (SELECT value FROM json_each(?))",
      tally.name,
      key,
      JSON.stringify(wanted),
    );
    const buffered = this.#bufferedCounts(tally.name, key).filter(({ summary }) => wanted.includes(summary));
    return addCounts(stored, buffered);
  }

  groups(grouping: Grouping, limit: number): Counted<string>[] {
    for (const { name } of [grouping, grouping.joins]) this.checkBuilt(name);
    this.#flush();
    return this.#storedCounts(grouping.name, GROUPS, limit);
  }

  members(grouping: Grouping, group: unknown, limit: number): string[] {
    for (const { name } of [grouping, grouping.joins]) this.checkBuilt(name);
    this.#flush();
    return this.#entries.names(grouping.name, canonicalJson(group ?? null), limit);
  }

  #storedCounts(name: string, key: string, limit: number): Counted<string>[] {
    const statement = "SELECT summary, count FROM tallies WHERE index_name = ? AND key = ? LIMIT ?";
    const buffered = this.#bufferedCounts(name, key);
    if (limit === NO_LIMIT) return addCounts(this.#sql.query(statement, name, key, limit), buffered);
    // Each buffered count may cancel a stored one.
    return addCounts(this.#sql.query(statement, name, key, limit + buffered.length), buffered).slice(0, limit);
  }

  #bufferedCounts(name: string, key: string): Counted<string>[] {
    const rows = this.#buffer.rows("tallies").filter((row) => row[0] === name && row[1] === key);
    return rows.map(([, , summary, count]) => ({ summary, count }));
  }

  #holds(name: string, { metadata }: KubeObject): boolean {
    const lacking = this.unfinished.get(name);
    if (!lacking) return true;
    const revision = Number(metadata.resourceVersion);
    return revision <= lacking.after || revision > lacking.through;
  }

  #count(tally: string, { key, order }: Entry, delta: number): void {
    const row: [string, string, string] = [tally, key, order];
    const id = `${tally}\0${key}\0${order}`;
    const gathered = this.#deltas.get(id);
    if (gathered) gathered.delta += delta;
    else this.#deltas.set(id, { row, delta });
  }
}

/** In the order of the table. */
function addCounts(stored: Counted<string>[], buffered: Counted<string>[]): Counted<string>[] {
  if (buffered.length === 0) return stored;
  const sums = new Map<string, number>();
  for (const { summary, count } of [...stored, ...buffered]) sums.set(summary, count + (sums.get(summary) ?? 0));
  return Array.from(sums, ([summary, count]) => ({ summary, count }))
    .filter(({ count }) => count !== 0)
    .sort((a, b) => compareAsSqlite(a.summary, b.summary));
}

/** In a tally, `order` holds the summary as JSON. */
function entriesOf(index: StoredIndex, object: KubeObject, errors?: string[]): readonly Entry[] {
  try {
    if ("entries" in index) {
      const entries = index.entries(object);
      return entries.length === 0 ? NONE : entries.map(asStoredEntry);
    }
    const counted = index.entry(object);
    return counted ? [asStoredEntry({ key: counted.key, order: canonicalJson(counted.summary ?? null) })] : NONE;
  } catch (error) {
    errors?.push(`the index "${index.name}" failed, and leaves this object out: ${messageOf(error)}`);
    return NONE;
  }
}

/** As SQLite would store it, so that an entry is the same in the buffer and in the table. */
function asStoredEntry({ key, order = "" }: { key: string; order?: string }): Entry {
  if (key === undefined || key === null) throw new Error("an entry has no key");
  return { key: String(key), order: String(order).toWellFormed() };
}

function areSameEntries(a: readonly Entry[], b: readonly Entry[]): boolean {
  return (
    a === b || (a.length === b.length && a.every(({ key, order }, at) => key === b[at]?.key && order === b[at].order))
  );
}

function ownIndexes({ kinds, definitions }: Registry): StoredIndex[] {
  const dependents: StoredIndex = {
    name: DEPENDENTS,
    kind: "*",
    entries: (object) =>
      (object.metadata.ownerReferences ?? []).map(({ uid, blockOwnerDeletion }) => ({
        key: uid,
        order: `${Number(isDeleting(object))}${Number(!blockOwnerDeletion)}`,
      })),
  };
  const fields = kinds.flatMap((kind): StoredIndex[] => {
    const { indexedField } = kind;
    if (!indexedField) return [];
    const entries = (object: KubeObject): { key: string }[] => {
      const value = valueAt(object, indexedField);
      return value ? [{ key: String(value) }] : [];
    };
    return [{ name: fieldIndexName(kind), kind, entries, servesLists: true }];
  });
  if (!definitions) return [dependents, ...fields];
  const entries = (definition: KubeObject): { key: string }[] =>
    definitions.kindsOf(definition).map((kind) => ({ key: groupKindOf(kind) }));
  return [dependents, ...fields, { name: DEFINITIONS, kind: definitions.kind, entries }];
}
