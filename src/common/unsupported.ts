/** SQL that is wrong or not modelled. It unwinds to the statement, where it becomes a value with a place. */
export class Unsupported extends Error {}

/** Nothing above defines the table, so the user has yet to say where the schema is. */
export class UnknownRelation extends Unsupported {
  constructor(
    readonly relation: string,
    ending: string,
  ) {
    super(`relation "${relation}" does not exist${ending}`);
  }
}

/** The result, or the reason that there is none. */
export function attempt<T>(compute: () => T): T | Unsupported {
  try {
    return compute();
  } catch (error) {
    if (error instanceof Unsupported) return error;
    throw error;
  }
}
