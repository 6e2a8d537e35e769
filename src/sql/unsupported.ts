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
