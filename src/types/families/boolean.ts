/** boolean, as in bool.c. */
import type { TypeFamily } from "../value";

function readBoolean(text: string): boolean | undefined {
  if (/^\s*(t|tr|tru|true|y|ye|yes|on|1)\s*$/i.test(text)) return true;
  return /^\s*(f|fa|fal|fals|false|n|no|of|off|0)\s*$/i.test(text) ? false : undefined;
}

export const BOOLEAN_TYPES: TypeFamily = {
  bool: {
    category: "boolean",
    lengthBytes: 1,
    alignBytes: 1,
    label: "boolean",
    read: readBoolean,
    print: (value) => (value ? "t" : "f"),
  },
};
