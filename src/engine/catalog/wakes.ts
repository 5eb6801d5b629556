import { LIMITS } from "../../meta/limits.ts";
import { RecentMap } from "../../meta/recent-map.ts";
import { messageOf } from "../../meta/status.ts";
import { backoffMs } from "../../meta/time.ts";
import type { Change } from "../../sdk/controller.ts";
import { withTimeout } from "../../sdk/waiting.ts";
import { type Address, fitsInName, parseAddress } from "../address.ts";
import type { Job } from "./jobs.ts";
import type { ClusterData } from "./objects.ts";
import { CatalogReader } from "./reader.ts";

export interface Wakes {
  addresses: Address[];
  /** The controllers with a watch that threw. One controller's bug must not make a whole kind unwritable. */
  failed: string[];
}

/** Whom a change must wake, among all controllers or for one. */
export function wakesOf(data: ClusterData, change: Change, only?: string): Wakes {
  const { cluster, registry, host } = data;
  const wakes: Wakes = { addresses: [], failed: [] };
  for (const { controller, watch } of registry.subscriptionsTo(change.kind.id)) {
    if (controller !== (only ?? controller)) continue;
    try {
      for (const { namespace, name } of watch.wakes(change, new CatalogReader(data)))
        wakes.addresses.push({ cluster, controller, namespace, name });
    } catch (error) {
      host.log({ level: "error", message: "a watch failed", cluster, controller, error: messageOf(error) });
      wakes.failed.push(controller);
    }
  }
  return wakes;
}

/** An object that is gone has nothing to reconcile, and one that is made later arms its own alarm. */
export function isWorthWaking({ registry, store, host }: ClusterData, address: Address): boolean {
  const { controller, namespace, name } = address;
  const kind = registry.kindOf(controller);
  if (kind) return store.has({ resource: kind.id, namespace, name });
  if (fitsInName(address)) return true;
  host.log({ level: "error", message: "a key is too long to name a Durable Object, and is not woken", controller });
  return false;
}

interface Wake {
  /** The changes that have asked for it since it was last sent. */
  changes: number;
  lastChangeMs: number;
  failures: number;
  retryAtMs: number;
  sending: boolean;
}

/** How busy an address has been of late. */
interface Pace {
  lastSentMs: number;
  /** The recent rate of changes, as a counter with exponential decay. */
  rate: number;
}

/** Who must be woken. The table is the record; memory adds only the timing. */
export class WakeQueue {
  readonly #data: ClusterData;
  readonly #deliver: (address: Address) => Promise<void>;
  readonly #wakes = new Map<string, Wake>();
  readonly #paces = new RecentMap<Pace>(LIMITS.wakes.pacedAddresses);
  /** Delivered, with their rows still there. A busy address then needs no new row, and no commit for each wake. */
  readonly #delivered = new Set<string>();
  #sending = 0;

  constructor(data: ClusterData, deliver: (address: Address) => Promise<void>) {
    this.#data = data;
    this.#deliver = deliver;
    const { sql, buffer } = data.store;
    const stored = sql.query<{ address: string }>("SELECT address FROM wakes").map(({ address }) => address);
    this.enqueue(new Map([...stored, ...buffer.rows("wakes").flat()].map((address) => [address, 1])));
  }

  get size(): number {
    return this.#wakes.size;
  }

  /** Call in the transaction of the change. */
  store(addresses: Iterable<string>): void {
    for (const address of addresses) {
      if (this.#wakes.has(address) || this.#delivered.has(address)) continue;
      this.#data.store.buffer.set("wakes", [address]);
    }
  }

  /** Call once that transaction has committed, with the number of changes for each address. */
  enqueue(addresses: ReadonlyMap<string, number>): void {
    const nowMs = this.#data.host.nowMs();
    for (const [address, changes] of addresses) {
      const wake = this.#wakes.get(address) ?? {
        changes: 0,
        lastChangeMs: 0,
        failures: 0,
        retryAtMs: 0,
        sending: false,
      };
      wake.changes += changes;
      wake.lastChangeMs = nowMs;
      this.#wakes.set(address, wake);
      this.#delivered.delete(address);
    }
  }

  /** Takes a wake out of a transaction's, to go with the answer, unless it must wait its turn. Says whether it did. */
  handOver(address: string, wakes: Map<string, number>): boolean {
    const changes = wakes.get(address);
    if (changes === undefined || this.#wakes.has(address) || this.#rateOf(address) >= LIMITS.wakes.burst) return false;
    this.#notePace(address, changes);
    return wakes.delete(address);
  }

  /** A crash before this only repeats some wakes. */
  sweep(): void {
    if (this.#delivered.size === 0) return;
    const { store } = this.#data;
    store.transaction(() => {
      for (const address of this.#delivered) {
        if (!store.buffer.delete("wakes", address)) store.sql.query("DELETE FROM wakes WHERE address = ?", address);
      }
    });
    this.#delivered.clear();
  }

  *jobs(): Generator<Job, void> {
    for (const [address, wake] of this.#wakes) {
      if (this.#sending >= LIMITS.wakes.atOnce) return;
      if (!wake.sending) yield { dueMs: this.#dueMs(address, wake), run: () => this.#send(address, wake) };
    }
  }

  /** A first wake goes at once. While changes keep coming, the next waits for a pause, and the longer the more there are. */
  #dueMs(address: string, wake: Wake): number {
    const { burst, minPauseMs, pauseShare, spacingPerChangeMs, maxSpacingMs } = LIMITS.wakes;
    const pace = this.#paces.get(address);
    if (!pace || pace.rate < burst) return wake.retryAtMs;
    const spacingMs = Math.min(maxSpacingMs, pace.rate * spacingPerChangeMs);
    const pauseMs = Math.max(minPauseMs, spacingMs * pauseShare);
    return Math.max(wake.retryAtMs, Math.min(wake.lastChangeMs + pauseMs, pace.lastSentMs + spacingMs));
  }

  async #send(address: string, wake: Wake): Promise<void> {
    const { host } = this.#data;
    this.#notePace(address, wake.changes);
    wake.changes = 0;
    wake.sending = true;
    // To the back of the queue, or an address that is always due could keep those after it waiting.
    this.#wakes.delete(address);
    this.#wakes.set(address, wake);
    this.#sending++;
    try {
      await withTimeout(host, LIMITS.reconcile.callTimeoutMs, this.#deliver(parseAddress(address)));
      wake.failures = 0;
      // A change that came meanwhile may have been too late for the run that this wake started.
      if (wake.changes > 0) return;
      this.#delivered.add(address);
      this.#wakes.delete(address);
    } catch (error) {
      wake.retryAtMs = host.nowMs() + backoffMs(++wake.failures, LIMITS.wakes.retry);
      host.log({ level: "warn", message: "a wake failed", address, error: messageOf(error) });
    } finally {
      wake.sending = false;
      this.#sending--;
    }
  }

  #notePace(address: string, changes: number): void {
    this.#paces.set(address, { lastSentMs: this.#data.host.nowMs(), rate: this.#rateOf(address) + changes });
  }

  #rateOf(address: string): number {
    const pace = this.#paces.get(address);
    return pace ? pace.rate * 0.5 ** ((this.#data.host.nowMs() - pace.lastSentMs) / LIMITS.wakes.rateHalfLifeMs) : 0;
  }
}
