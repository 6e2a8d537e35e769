/** real and double precision, as in float.c. */
import type { TypeDefinition, TypeFamily } from "../value";

export function readDouble(text: string): number | undefined {
  const trimmed = text.trim();
  if (/^nan$/i.test(trimmed)) return NaN;
  if (/^[+-]?inf(inity)?$/i.test(trimmed)) return trimmed.startsWith("-") ? -Infinity : Infinity;
  const value = Number(trimmed.replaceAll("_", ""));
  return trimmed === "" || Number.isNaN(value) ? undefined : value;
}

/** Like float8out() with the shortest digits that read back the same. From `limit` up it has an exponent. */
function formatFloat(value: number, limit: number): string {
  const magnitude = Math.abs(value);
  if (!Number.isFinite(value) || magnitude === 0 || (magnitude >= 1e-4 && magnitude < limit)) return String(value);
  return value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
}

function shortestSingle(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
  return Number(value.toPrecision(9));
}

const FLOAT = { category: "fractional", unequalImages: true } satisfies Partial<TypeDefinition>;

export const FLOAT_TYPES: TypeFamily = {
  float4: {
    ...FLOAT,
    lengthBytes: 4,
    alignBytes: 4,
    label: "real",
    read: (text) => {
      const value = readDouble(text);
      return value === undefined ? undefined : Math.fround(value);
    },
    print: (value) => formatFloat(shortestSingle(Number(value)), 1e6),
  },
  float8: {
    ...FLOAT,
    lengthBytes: 8,
    alignBytes: 8,
    label: "double precision",
    read: readDouble,
    print: (value) => formatFloat(Number(value), 1e15),
  },
};
