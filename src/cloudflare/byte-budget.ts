import type { LIMITS } from "../meta/limits.ts";
import { StatusError } from "../meta/status.ts";
import type { Clock } from "../sdk/environment.ts";
import type { MemoryBudget, Reservation } from "../sdk/memory.ts";

export type { Reservation };
export type BudgetLimits = typeof LIMITS.memory;

/** Bytes that somebody holds or waits for. It counts for nothing after `expiresAtMs`. */
interface Claim {
  bytes: number;
  expiresAtMs: number;
}

const SWEEP_INTERVAL_MS = 20;
const MAX_POLL_MS = 500;

/**
 * A bound on the bytes that all the requests of an isolate hold at once. Work reserves bytes before it reads them:
 *
 *     const reservation = budget.reservation();
 *     await reservation.wait(pageBytes);   // 429 if no room comes in time
 *     try { await send(await readPage()); } finally { reservation.release(); }
 *
 * Large reservations are served in order of arrival, and may fill only part of the budget. So small ones need not
 * queue behind them.
 *
 * Requests share only numbers here, never a promise or a timer, because the runtime ties those to the request that
 * made them. So a waiter polls. And a cancelled request runs no `finally`, so a reservation is a lease, which a timer
 * of its own request renews.
 */
export class ByteBudget implements MemoryBudget {
  readonly limits: BudgetLimits;
  readonly clock: Clock;
  readonly #held = new Set<Claim>();
  /** In order of arrival, each with its number in that order. */
  readonly #waiting = new Map<Claim, number>();
  #usedBytes = 0;
  #largeBytes = 0;
  #arrivals = 0;
  #lastServedMs = 0;
  #nextSweepMs = 0;

  constructor(limits: BudgetLimits, clock: Clock) {
    this.limits = limits;
    this.clock = clock;
  }

  get usedBytes(): number {
    this.#sweep();
    return this.#usedBytes;
  }

  /** Whether some work is waiting for room. */
  get contended(): boolean {
    this.#sweep();
    return this.#waiting.size > 0;
  }

  /** An empty reservation. Only the request that made it may use it. */
  reservation(): Reservation {
    const { leaseMs } = this.limits;
    const claim: Claim = { bytes: 0, expiresAtMs: 0 };
    let heldBytes = 0;
    let stopRenewing: (() => void) | undefined;
    const resize = (bytes: number): void => {
      heldBytes = bytes;
      this.#hold(claim, bytes, leaseMs);
      if (bytes === 0) stopRenewing?.();
      stopRenewing = bytes === 0 ? undefined : (stopRenewing ?? this.clock.setTimer(leaseMs / 4, renew));
    };
    const renew = (): void => {
      stopRenewing = undefined;
      resize(heldBytes);
    };
    return {
      resize,
      release: () => resize(0),
      tryResize: (bytes) => {
        const fits = this.#fits(bytes, claim);
        if (fits) resize(bytes);
        return fits;
      },
      wait: async (bytes, untilMs = this.clock.nowMs() + this.limits.waitMs) => {
        resize(0);
        if (this.#fits(bytes, claim)) resize(bytes);
        else await this.#queue(bytes, untilMs, () => resize(bytes));
      },
    };
  }

  tryReserveFor(bytes: number, durationMs: number): boolean {
    const claim: Claim = { bytes: 0, expiresAtMs: 0 };
    const fits = this.#fits(bytes, claim);
    if (fits) this.#hold(claim, bytes, durationMs);
    return fits;
  }

  /**
   * Waits for a client to send or to take some bytes. Rejects with `Stalled` if it takes too long, which is much
   * sooner while other work waits for the room that this client holds.
   */
  unlessStalled<Result>(transfer: Promise<Result>): Promise<Result> {
    const { stalledMs, stalledWhileContendedMs } = this.limits;
    const deadlineMs = this.clock.nowMs() + stalledMs;
    return new Promise((resolve, reject) => {
      const check = (): void => {
        if (this.contended || this.clock.nowMs() >= deadlineMs) reject(new Stalled());
        else cancel = this.clock.setTimer(stalledWhileContendedMs / 4, check);
      };
      let cancel = this.clock.setTimer(stalledWhileContendedMs, check);
      transfer.then(resolve, reject).finally(() => cancel());
    });
  }

  async #queue(bytes: number, untilMs: number, take: () => void): Promise<void> {
    const waiter: Claim = { bytes, expiresAtMs: 0 };
    const arrival = this.#arrivals++;
    if (this.#waiting.size === 0) this.#lastServedMs = this.clock.nowMs();
    try {
      do {
        const nowMs = this.clock.nowMs();
        if (nowMs >= untilMs) throw noRoom();
        waiter.expiresAtMs = nowMs + this.limits.leaseMs;
        this.#waiting.set(waiter, arrival);
        // Those near the front of a moving queue look often, and the others seldom.
        const [front = arrival] = this.#waiting.values();
        const delayMs = 1 + Math.max(0, arrival - front) / 2 + (nowMs - this.#lastServedMs) / 4;
        await new Promise<void>((resolve) => this.clock.setTimer(Math.min(delayMs, MAX_POLL_MS), resolve));
      } while (!this.#fits(bytes, waiter));
      this.#lastServedMs = this.clock.nowMs();
      take();
    } finally {
      this.#waiting.delete(waiter);
    }
  }

  /** Whether a claim may have this many bytes. One that is larger than the limit fits when it is the only large one. */
  #fits(bytes: number, claim: Claim): boolean {
    this.#sweep();
    const { totalBytes, largeTotalBytes, smallBytes } = this.limits;
    const ownBytes = this.#held.has(claim) ? claim.bytes : 0;
    if (bytes <= ownBytes) return true;
    const freeBytes = totalBytes - this.#usedBytes + ownBytes;
    if (bytes <= smallBytes) return bytes <= freeBytes;
    const room = Math.min(freeBytes, largeTotalBytes - this.#largeBytes + this.#largePart(ownBytes));
    let neededBytes = Math.min(bytes, largeTotalBytes);
    for (const ahead of this.#waiting.keys()) {
      if (ahead === claim || neededBytes > room) break;
      neededBytes += ahead.bytes;
    }
    return neededBytes <= room;
  }

  #hold(claim: Claim, bytes: number, durationMs: number): void {
    const before = this.#held.delete(claim) ? claim.bytes : 0;
    this.#usedBytes += bytes - before;
    this.#largeBytes += this.#largePart(bytes) - this.#largePart(before);
    claim.bytes = bytes;
    claim.expiresAtMs = this.clock.nowMs() + durationMs;
    if (bytes > 0) this.#held.add(claim);
  }

  #largePart(bytes: number): number {
    return bytes > this.limits.smallBytes ? bytes : 0;
  }

  #sweep(): void {
    const nowMs = this.clock.nowMs();
    if (nowMs < this.#nextSweepMs) return;
    this.#nextSweepMs = nowMs + SWEEP_INTERVAL_MS;
    for (const claim of this.#held) if (claim.expiresAtMs <= nowMs) this.#hold(claim, 0, 0);
    for (const waiter of this.#waiting.keys()) if (waiter.expiresAtMs <= nowMs) this.#waiting.delete(waiter);
  }
}

export class Stalled extends StatusError {
  constructor() {
    super("TooManyRequests", "the client was too slow to send or to read, and was dropped", { retryAfterSeconds: 1 });
  }
}

function noRoom(): StatusError {
  const message = "the server is moving too much data to take this request now; send it again";
  return new StatusError("TooManyRequests", message, { retryAfterSeconds: 1 });
}
