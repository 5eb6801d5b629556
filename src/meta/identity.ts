/** No vowels and no look-alikes, so that a generated name spells no word. */
const NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
const HEX_DIGITS = "0123456789abcdef";
const SUFFIX_CHARS = 5;
/** With the suffix, a DNS label. */
const PREFIX_CHARS = 63 - SUFFIX_CHARS;

// Both are joined from parts, since one string made with `+` takes a whole `JSON.stringify` off V8's fast path.

export function generatedName(prefix: string, random: () => number): string {
  const parts = [prefix.slice(0, PREFIX_CHARS)];
  for (let i = 0; i < SUFFIX_CHARS; i++) parts.push(NAME_ALPHABET.charAt(random() * NAME_ALPHABET.length));
  return parts.join("");
}

/** A version 4 UUID. */
export function newUid(random: () => number): string {
  const hex = (digits: number): string => {
    const value = random() * 16 ** digits;
    let text = "";
    for (let shift = 4 * (digits - 1); shift >= 0; shift -= 4) text += HEX_DIGITS.charAt((value >>> shift) & 15);
    return text;
  };
  return [hex(8), hex(4), `4${hex(3)}`, "89ab".charAt(random() * 4) + hex(3), hex(6) + hex(6)].join("-");
}
