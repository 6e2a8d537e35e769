/** Like PostgreSQL's Assert(), but always on. A failure is a bug in Scanlens, whatever the input was. */
export function assert(holds: boolean, message: string): asserts holds {
  if (!holds) throw new Error(message);
}
