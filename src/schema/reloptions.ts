/** Storage parameters, as in WITH (fillfactor = 70), with the bounds of reloptions.c. */
import { Unsupported } from "../common/unsupported";
import type { StorageOptions } from "../sql/syntax";

export function fillfactorOf(options: StorageOptions, otherwise: number): number {
  const text = options.get("fillfactor");
  const fillfactor = text === undefined ? otherwise : Math.round(Number(text));
  if (fillfactor >= 10 && fillfactor <= 100) return fillfactor;
  throw new Unsupported(`value ${text} out of bounds for option "fillfactor": it must be from 10 to 100`);
}
