/** Formatting is slow, and nearly every call is for the present second. */
let latest = { seconds: 0, timestamp: "1970-01-01T00:00:00Z" };

/** A Kubernetes timestamp: RFC 3339 in UTC, in whole seconds. */
export function toTimestamp(timeMs: number): string {
  const seconds = Math.floor(timeMs / 1000);
  if (seconds !== latest.seconds) latest = { seconds, timestamp: new Date(timeMs).toISOString().replace(/\.\d+/, "") };
  return latest.timestamp;
}

/** An absent timestamp is the start of the epoch, which sorts first. */
export function toMs(timestamp: string | null | undefined): number {
  return timestamp ? Date.parse(timestamp) : 0;
}

/** The wait before the next try: `firstMs` after one failure, doubling up to `maxMs`. */
export function backoffMs(failures: number, { firstMs, maxMs }: { firstMs: number; maxMs: number }): number {
  return Math.min(maxMs, firstMs * 2 ** Math.max(0, failures - 1));
}

export function earliest(...timesMs: (number | undefined)[]): number | undefined {
  const known = timesMs.filter((timeMs) => timeMs !== undefined);
  return known.length === 0 ? undefined : Math.min(...known);
}

export function futureOnly(timeMs: number | undefined, nowMs: number): number | undefined {
  return timeMs !== undefined && timeMs > nowMs ? timeMs : undefined;
}
