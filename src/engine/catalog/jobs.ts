import { LIMITS } from "../../meta/limits.ts";
import { earliest } from "../../meta/time.ts";
import type { Alarm } from "../alarm.ts";
import type { Host } from "../ports.ts";

/** A call that the Catalog owes. `run` never throws, and the job is not offered again while it runs. */
export interface Job {
  dueMs: number;
  /** How many calls it may make. One, unless given. */
  calls?: number;
  run(): Promise<void>;
}

/**
 * The Catalog's alarm handler. It starts each job when it is due and waits for none of them in particular, so that a slow
 * object or a slow D1 holds up nothing else.
 */
export class JobRunner {
  readonly #host: Host;
  readonly #alarm: Alarm;
  #running = 0;
  readonly #revision: () => number;
  /** Since requests were last let in. */
  #turn = { jobs: 0, changes: 0 };

  constructor(host: Host, alarm: Alarm, revision: () => number) {
    this.#revision = revision;
    this.#host = host;
    this.#alarm = alarm;
  }

  /** Returns when to run next. */
  async run(jobs: () => Iterable<Job>): Promise<number | undefined> {
    const { calls: maxCalls, durationMs, lingerMs } = LIMITS.alarms;
    const endMs = this.#host.nowMs() + durationMs;
    let [calls, lingerUntilMs] = [0, 0];
    this.#turn = { jobs: 0, changes: 0 };
    for (;;) {
      if (this.#isTurnOver()) await this.#pause();
      this.#alarm.takeRequest();
      const nowMs = this.#host.nowMs();
      let nextMs: number | undefined;
      for (const job of jobs()) {
        if (calls >= maxCalls) return nowMs;
        if (job.dueMs > nowMs) nextMs = earliest(nextMs, job.dueMs);
        else if (this.#host.peers.tooDeep) return nowMs;
        else {
          // One job alone, such as the wake for a Lease, promises no more.
          if (calls > 0) lingerUntilMs = nowMs + lingerMs;
          calls += job.calls ?? 1;
          this.#start(job);
          if (this.#isTurnOver()) break;
        }
      }
      if (nowMs >= endMs) return nowMs;
      if (this.#isTurnOver()) continue;
      const dueSoon = nextMs !== undefined && nextMs <= nowMs + lingerMs;
      const untilMs = this.#running > 0 || dueSoon ? endMs : lingerUntilMs;
      if (untilMs <= nowMs) return nextMs;
      await this.#alarm.awaitRequest(Math.min(untilMs, nextMs ?? untilMs));
    }
  }

  #isTurnOver(): boolean {
    return this.#turn.jobs >= LIMITS.alarms.jobsPerTurn || this.#turn.changes >= LIMITS.alarms.changesPerTurn;
  }

  #pause(): Promise<void> {
    this.#turn = { jobs: 0, changes: 0 };
    return new Promise((resolve) => this.#host.setTimer(0, resolve));
  }

  #start(job: Job): void {
    const revision = this.#revision();
    this.#running++;
    void job.run().finally(() => {
      this.#running--;
      this.#alarm.runSoon();
    });
    this.#turn.jobs++;
    this.#turn.changes += this.#revision() - revision;
  }
}
