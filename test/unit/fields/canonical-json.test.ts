import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, isJsonObject } from "../../../src/meta/json.ts";

// Template hashes and the keys of tallies are stored, so the text may never change.
test("canonical JSON is the text that release 0.1.0 wrote", () => {
  const sorting = (_, item) =>
    isJsonObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  const key = fc.constantFrom("b", "a", "B", "10", "9", "é", "😀", "\uFFFD", "__proto__", "toJSON");
  fc.assert(
    fc.property(fc.anything({ key, withDate: true, withMap: true, withSparseArray: true }), (value) => {
      expect(canonicalJson(value)).toBe(JSON.stringify(value, sorting));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
