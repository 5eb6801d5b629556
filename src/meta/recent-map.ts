/** A map that forgets the entries that were set longest ago, once it holds too many of them, or too many bytes. */
export class RecentMap<Value> {
  readonly #entries = new Map<string, { value: Value; bytes: number }>();
  readonly #capacity: number;
  readonly #capacityBytes: number;
  #bytes = 0;

  constructor(capacity: number, capacityBytes = Infinity) {
    this.#capacity = capacity;
    this.#capacityBytes = capacityBytes;
  }

  get(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  /** Gets a value, which then counts as the newest. */
  use(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (entry && this.#entries.delete(key)) this.#entries.set(key, entry);
    return entry?.value;
  }

  set(key: string, value: Value, bytes = 0): void {
    this.delete(key);
    // It would push out all the others, and then itself.
    if (bytes > this.#capacityBytes) return;
    this.#entries.set(key, { value, bytes });
    this.#bytes += bytes;
    while (this.#entries.size > this.#capacity || this.#bytes > this.#capacityBytes) {
      this.delete(this.#entries.keys().next().value ?? key);
    }
  }

  clear(): void {
    this.#entries.clear();
    this.#bytes = 0;
  }

  delete(key: string): void {
    this.#bytes -= this.#entries.get(key)?.bytes ?? 0;
    this.#entries.delete(key);
  }
}
