import type { Kind } from "../../kinds/kind.ts";
import { LIMITS } from "../../meta/limits.ts";
import type { ObjectName } from "../../meta/object.ts";
import { matchesSelector } from "../../meta/selector.ts";
import type { SqlValue } from "../../sdk/sql.ts";
import { type FeedMessage, watchLine } from "../feed.ts";
import { type Filter, matchesFilter, requiredValue } from "../filter.ts";
import type { Page, PageRequest } from "../protocol.ts";
import { parseStored } from "../stored.ts";
import { compareAsSqlite } from "./buffer.ts";
import { fieldIndexName } from "./indexes.ts";
import { earlier } from "./label-spans.ts";
import type { LoggedChange, Store, Version } from "./store.ts";
import { lineFor } from "./watchers.ts";

/** `labels` is null for a version that is no longer current. */
export interface Candidate extends Version {
  labels: string | null;
}

const FIRST_CHUNK_ROWS = 32;
const LAST_CHUNK_ROWS = 2048;

/** One page of a list, bounded in objects, in bytes and in rows looked at. */
export function listPage(
  store: Store,
  kind: Kind,
  { filter, limit, after, revision = store.revision, maxBytes }: PageRequest,
): Page {
  store.checkReadable(revision);
  const items: string[] = [];
  const { pageBytes, scannedRowsPerPage, scannedBytesPerPage } = LIMITS.list;
  let [bytes, scanned, scannedBytes] = [0, 0, 0];
  let last = after ?? { namespace: "", name: "" };
  for (const candidate of scan(store, kind, filter, { revision, after })) {
    const full = items.length >= limit || scanned >= scannedRowsPerPage || scannedBytes >= scannedBytesPerPage;
    if (full) return { items, revision, next: last };
    const previous = last;
    scanned++;
    last = { namespace: candidate.namespace, name: candidate.name };
    if (!mayMatch(filter, candidate)) continue;
    const text = store.textOf(candidate);
    scannedBytes += text.length;
    const needsBody = filter.fields?.length || (filter.labels && candidate.labels === null);
    if (needsBody && !matchesFilter(filter, parseStored(text))) continue;
    bytes += text.length;
    if (bytes > (maxBytes ?? (items.length > 0 ? pageBytes : Infinity))) return { items, revision, next: previous };
    items.push(text);
  }
  return { items, revision };
}

export function mayMatch({ labels }: Filter, candidate: Candidate): boolean {
  return !labels || candidate.labels === null || matchesSelector(labels, JSON.parse(candidate.labels));
}

/**
 * The objects that existed at a revision, by namespace and name, narrowed by whatever in the filter has an index.
 * They are the current ones that are old enough, and what each later change replaced.
 */
export function* scan(
  store: Store,
  kind: Pick<Kind, "id" | "indexedField">,
  filter: Filter,
  { revision = store.revision, after, through }: { revision?: number; after?: ObjectName; through?: ObjectName } = {},
): Generator<Candidate, void> {
  const indexedValue = requiredValue(filter, kind.indexedField);
  const name = requiredValue(filter, "metadata.name");
  const { namespace, labels } = filter;
  const isNarrow = indexedValue !== undefined || name !== undefined;
  const span =
    labels && namespace !== undefined && !isNarrow ? store.labelSpans.of(kind.id, namespace, labels) : undefined;
  let from = after ?? { namespace: "", name: "" };
  for (let rows = FIRST_CHUNK_ROWS; ; rows = Math.min(LAST_CHUNK_ROWS, rows * 4)) {
    const values: SqlValue[] = [];
    const bind = (value: SqlValue): string => `?${values.push(value)}`;
    const compare = (operator: string, bound: ObjectName): string =>
      namespace === undefined
        ? `(namespace, name) ${operator} (${bind(bound.namespace)}, ${bind(bound.name)})`
        : `name ${operator} ${bind(bound.name)}`;
    const within = namespace === undefined ? "" : `namespace = ${bind(namespace)} AND `;
    const range = `${within}${compare(">", from)}${through ? ` AND ${compare("<=", through)}` : ""}`;
    const ofKind = `resource = ${bind(kind.id)}`;
    const where = `${ofKind} AND ${range}${name === undefined ? "" : ` AND name = ${bind(name)}`}`;
    // SQLite seeks by only one bound on each side, so the tighter is chosen here.
    const whereCurrent = span
      ? `${ofKind} AND ${within}name <= ${bind(earlier(span.last, through?.name))} AND
         name ${compareAsSqlite(from.name, span.first) < 0 ? `>= ${bind(span.first)}` : `> ${bind(from.name)}`}`
      : where;
    const asOf = bind(revision);
    const source =
      indexedValue === undefined
        ? "objects WHERE"
        : `entries CROSS JOIN objects USING (resource, namespace, name)
           WHERE index_name = ${bind(fieldIndexName(kind))} AND key = ${bind(indexedValue)} AND position = '' AND`;
    const chunk = store.sql.query<Candidate>(
      `SELECT resource, namespace, name, revision, labels FROM ${source} ${whereCurrent} AND revision <= ${asOf}
       UNION ALL
       SELECT resource, namespace, name, previous, NULL FROM versions WHERE ${where} AND revision > ${asOf} AND previous <= ${asOf}
       ORDER BY namespace, name LIMIT ${bind(rows)}`,
      ...values,
    );
    yield* chunk;
    const last = chunk.at(rows - 1);
    if (!last) return;
    from = last;
  }
}

/** What a watcher has missed, or the first part of it. */
export interface Backlog extends FeedMessage {
  complete: boolean;
}

/** Given `maxBytes`, it is empty if the first change is larger. */
export function backlogAfter(store: Store, filter: Filter, afterRevision: number, maxBytes?: number): Backlog {
  store.checkReadable(afterRevision);
  const name = requiredValue(filter, "metadata.name");
  const { scannedRowsPerPage, scannedBytesPerPage, pageBytes } = LIMITS.list;
  let [lines, revision, scannedRows, scannedBytes] = ["", afterRevision, 0, 0];
  for (const entry of store.logAfter(afterRevision, filter.resource)) {
    if (scannedRows++ >= scannedRowsPerPage || scannedBytes >= scannedBytesPerPage)
      return { revision, lines, complete: false };
    const previous = revision;
    revision = entry.revision;
    if ((filter.namespace ?? entry.namespace) !== entry.namespace || (name ?? entry.name) !== entry.name) continue;
    const text = store.textOf(entry);
    scannedBytes += 2 * text.length;
    const line = loggedLineFor(store, filter, entry, text);
    const room = maxBytes ?? (lines ? pageBytes : Infinity);
    if (lines.length + line.length > room) return { revision: previous, lines, complete: false };
    lines += line;
  }
  return { revision: store.revision, lines, complete: true };
}

/** Only a selector makes it necessary to parse the object, and to read the version before it. */
function loggedLineFor(store: Store, filter: Filter, entry: LoggedChange, text: string): string {
  const { previous } = entry;
  const removed = entry.removed === 1;
  if (!filter.labels && !filter.fields?.length) {
    return watchLine(removed ? "DELETED" : previous === null ? "ADDED" : "MODIFIED", text);
  }
  const before = previous === null ? undefined : parseStored(store.textOf({ ...entry, revision: previous }));
  return lineFor(filter, { ...entry, before, object: parseStored(text), removed, text });
}
