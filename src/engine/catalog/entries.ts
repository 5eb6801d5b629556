import type { ObjectKey } from "../../meta/object.ts";
import type { IndexStart } from "../../sdk/reader.ts";
import { compareAsSqlite, type EntryRow } from "./buffer.ts";
import type { Store, Version } from "./store.ts";

export interface Entry {
  key: string;
  order: string;
}

interface Found extends ObjectKey {
  position: string;
  revision: number | undefined;
}

/** Hops from each index to the next, and so reads one row of each. */
const POPULATED = `
  WITH RECURSIVE hop (name) AS (
    SELECT min(index_name) FROM entries
    UNION ALL SELECT (SELECT min(index_name) FROM entries WHERE index_name > hop.name) FROM hop WHERE name NOT NULL)
  SELECT name FROM hop WHERE name NOT NULL`;
const IS_ROW = "(index_name, key, position, resource, namespace, name) = (?, ?, ?, ?, ?, ?)";
const ORDER = ["position", "resource", "namespace", "name"] as const;

/** The entries of all indexes: the table, and the newest rows, which are still in the buffer. */
export class Entries {
  readonly #store: Store;
  /** The indexes that may have entries. Most serve features that a cluster does not use, and are asked on every change. */
  readonly #populated: Set<string>;

  constructor(store: Store) {
    this.#store = store;
    const stored = store.sql.query<{ name: string }>(POPULATED).map(({ name }) => name);
    this.#populated = new Set([...stored, ...store.buffer.rows("entries").map(([index]) => index)]);
  }

  /** Without `buffered` they go straight to the table, for an index that lists join to. */
  replace(
    index: string,
    { resource, namespace, name }: ObjectKey,
    old: readonly Entry[],
    fresh: readonly Entry[],
    buffered = true,
  ): void {
    const { sql, buffer } = this.#store;
    const missingFrom = (others: readonly Entry[]) => (entry: Entry) =>
      !others.some(({ key, order }) => key === entry.key && order === entry.order);
    const rowOf = ({ key, order }: Entry): EntryRow => [index, key, order, resource, namespace, name];
    // An entry that is given twice must not end up both in the table and in the buffer.
    const distinct = new Map(fresh.filter(missingFrom(old)).map((entry) => [`${entry.key}\0${entry.order}`, entry]));
    const added = [...distinct.values()];
    if (added.length > 0) this.#populated.add(index);
    for (const gone of old.filter(missingFrom(fresh))) {
      if (buffer.delete("entries", ...rowOf(gone))) continue;
      // Moving a row is billed as one, where deleting it and inserting another are two.
      const [next] = added;
      const move = `UPDATE OR REPLACE entries SET key = ?, position = ? WHERE ${IS_ROW} RETURNING 1`;
      if (!next) sql.query(`DELETE FROM entries WHERE ${IS_ROW}`, ...rowOf(gone));
      else if (sql.query(move, next.key, next.order, ...rowOf(gone)).length > 0) added.shift();
    }
    for (const entry of added) {
      if (buffered) buffer.set("entries", rowOf(entry));
      else buffer.insertNow("entries", rowOf(entry));
    }
  }

  find(index: string, key: string, limit: number, resource?: string, namespace?: string): Version[] {
    if (!this.#populated.has(index)) return [];
    const stored = this.#store.sql.query<Found>(
      `SELECT position, resource, namespace, name, revision FROM entries e CROSS JOIN objects USING (resource, namespace, name)
       WHERE index_name = ?1 AND key = ?2 AND (?3 IS NULL OR e.resource = ?3) AND (?5 IS NULL OR e.namespace = ?5)
       ORDER BY position, e.resource, e.namespace, e.name LIMIT ?4`,
      index,
      key,
      resource ?? null,
      limit,
      namespace || null,
    );
    const buffered = this.#buffered(index, key).filter(
      (found) => (resource ?? found.resource) === found.resource && (namespace || found.namespace) === found.namespace,
    );
    return this.#versions(merge(stored, buffered), limit);
  }

  findFrom(index: string, key: string, limit: number, start: IndexStart): Version[] {
    const rises = "from" in start;
    const [operator, order, direction] = rises ? [">=", start.from, "ASC"] : ["<", start.below, "DESC"];
    const stored = this.#store.sql.query<Found>(
      `SELECT position, resource, namespace, name, revision FROM entries e CROSS JOIN objects USING (resource, namespace, name)
       WHERE index_name = ? AND key = ? AND position ${operator} ?
       ORDER BY ${ORDER.map((column) => `e.${column} ${direction}`).join(", ")} LIMIT ?`,
      index,
      key,
      order,
      limit,
    );
    const buffered = this.#buffered(index, key).filter(
      ({ position }) => compareAsSqlite(position, order) >= 0 === rises,
    );
    return this.#versions(merge(stored, buffered, rises ? 1 : -1), limit);
  }

  /** For entries that stand for no object. */
  names(index: string, key: string, limit: number): string[] {
    const columns = ORDER.join(", ");
    const statement = `SELECT ${columns} FROM entries WHERE index_name = ? AND key = ? ORDER BY ${columns} LIMIT ?`;
    const found = merge(this.#store.sql.query<Found>(statement, index, key, limit), this.#buffered(index, key));
    return found.slice(0, limit).map(({ name }) => name);
  }

  #buffered(index: string, key: string): Found[] {
    const rows = this.#store.buffer.rows("entries").filter((row) => row[0] === index && row[1] === key);
    return rows.map(([, , position, resource, namespace, name]) => ({
      position,
      resource,
      namespace,
      name,
      revision: undefined,
    }));
  }

  #versions(found: Found[], limit: number): Version[] {
    const versions: Version[] = [];
    for (const entry of found) {
      if (versions.length === limit) break;
      const { resource, namespace, name, revision = this.#store.revisionOf(entry) } = entry;
      if (revision !== undefined) versions.push({ resource, namespace, name, revision });
    }
    return versions;
  }
}

function merge(stored: Found[], buffered: Found[], direction = 1): Found[] {
  if (buffered.length === 0) return stored;
  const compare = (a: Found, b: Found | undefined): number =>
    b ? ORDER.reduce((order, column) => order || compareAsSqlite(a[column], b[column]), 0) : 1;
  const sorted = [...stored, ...buffered].sort((a, b) => direction * compare(a, b));
  return sorted.filter((found, at) => compare(found, sorted[at - 1]) !== 0);
}
