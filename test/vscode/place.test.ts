import fc from "fast-check";
import { expect, test } from "vitest";
import { afterEdit, readings } from "../../src/vscode/place";

test("other files are read only after the document alone", () => {
  const found = readings({ name: "a.sql", text: "" }, { start: 0, end: 0 }, [{ name: "b.sql", text: "" }]);
  expect(found.map(({ sources }) => sources.map(({ name }) => name))).toEqual([["a.sql"], ["b.sql", "a.sql"]]);
});

test("a selection keeps its text through any edit outside it", () => {
  const before = "0123456789SELECT0123456789";
  const edits = fc.tuple(fc.constantFrom(0, 16), fc.nat(5), fc.nat(5), fc.string());
  const keepsText = ([side, offset, rangeLength, text]) => {
    const rangeOffset = side + offset;
    const after = before.slice(0, rangeOffset) + text + before.slice(rangeOffset + rangeLength);
    const { start, end } = afterEdit({ start: 10, end: 16 }, { rangeOffset, rangeLength, text });
    expect(after.slice(start, end)).toBe("SELECT");
  };
  fc.assert(fc.property(edits, keepsText), { seed: 1 });
});

test("a selection grows with an edit inside it", () => {
  expect(afterEdit({ start: 2, end: 8 }, { rangeOffset: 4, rangeLength: 1, text: "abc" })).toEqual({
    start: 2,
    end: 10,
  });
});
