/** No vowels and no look-alikes, so that a generated name spells no word. */
const NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_CHARS = 5;
/** With the suffix, a DNS label. */
const PREFIX_CHARS = 63 - SUFFIX_CHARS;

export function generatedName(prefix: string, random: () => number): string {
  let name = prefix.slice(0, PREFIX_CHARS);
  for (let i = 0; i < SUFFIX_CHARS; i++) name += NAME_ALPHABET.charAt(random() * NAME_ALPHABET.length);
  return name;
}

/** A version 4 UUID. */
export function newUid(random: () => number): string {
  const hex = (digits: number): string =>
    Math.floor(random() * 16 ** digits)
      .toString(16)
      .padStart(digits, "0");
  return `${hex(8)}-${hex(4)}-4${hex(3)}-${"89ab".charAt(random() * 4)}${hex(3)}-${hex(6)}${hex(6)}`;
}
