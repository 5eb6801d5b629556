import type { ScalarShape } from "../shape.ts";
import { canonicalQuantity } from "./canonical-quantity.ts";

interface ScalarRule {
  /** Completes "must be …". */
  expected: string;
  /** What Go holds when the value is null. */
  zero?: unknown;
  /** The value as Kubernetes writes it back, or undefined if it is of another type. */
  canonical(value: unknown): unknown;
}

const TIME = /^(\d{4}-\d\d-\d\d)T(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.(\d+))?(?:Z|[+-]\d\d:\d\d)$/;
/** In UTC and whole seconds, on a day that its month has in every year. Most times are, and need no parsing. */
const PLAIN_TIME =
  /^\d{4}-(?!02-29|02-30|(?:0[2469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

export const SCALARS: Readonly<Record<ScalarShape["type"], ScalarRule>> = {
  string: { expected: "a string", zero: "", canonical: (value) => (typeof value === "string" ? value : undefined) },
  boolean: {
    expected: "true or false",
    zero: false,
    canonical: (value) => (typeof value === "boolean" ? value : undefined),
  },
  number: { expected: "a number", zero: 0, canonical: (value) => (Number.isFinite(value) ? value : undefined) },
  int32: { expected: "an integer of at most 32 bits", zero: 0, canonical: int32 },
  // A larger one has already lost digits, and is refused rather than stored altered.
  integer: {
    expected: "an integer of at most 53 bits",
    zero: 0,
    canonical: (value) => (Number.isSafeInteger(value) ? value : undefined),
  },
  intOrString: {
    expected: "an integer or a string",
    zero: 0,
    canonical: (value) => (typeof value === "string" ? value : int32(value)),
  },
  quantity: {
    expected: "a quantity such as 250m, 1.5 or 64Mi",
    zero: "0",
    canonical: (value) =>
      typeof value === "string" || typeof value === "number" ? canonicalQuantity(String(value).trim()) : undefined,
  },
  time: { expected: "a time such as 2026-01-02T15:04:05Z", canonical: (value) => canonicalTime(value, 0) },
  microTime: { expected: "a time such as 2026-01-02T15:04:05.000000Z", canonical: (value) => canonicalTime(value, 6) },
  bytes: { expected: "a base64 string", zero: "", canonical: canonicalBase64 },
  any: { expected: "JSON", canonical: (value) => value },
};

function int32(value: unknown): number | undefined {
  return typeof value === "number" && (value | 0) === value ? value | 0 : undefined;
}

function canonicalTime(value: unknown, fractionDigits: number): string | undefined {
  if (fractionDigits === 0 && typeof value === "string" && PLAIN_TIME.test(value)) return value;
  const [text = "", day = "", fraction = ""] = (typeof value === "string" && TIME.exec(value)) || [];
  // Date.parse reads 30 February as a day in March.
  if (new Date(day).getUTCDate() !== Number(day.slice(-2))) return undefined;
  const utc = new Date(text).toJSON();
  if (!TIME.test(utc)) return undefined;
  const shownFraction = fractionDigits ? `.${fraction.padEnd(fractionDigits, "0").slice(0, fractionDigits)}` : "";
  return `${utc.slice(0, 19)}${shownFraction}Z`;
}

function canonicalBase64(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  const text = value.replace(/[\r\n]/g, "");
  if (text.length % 4 !== 0 || !BASE64.test(text)) return undefined;
  // The last group may have bits that belong to no byte.
  return text.slice(0, -4) + btoa(atob(text.slice(-4)));
}
