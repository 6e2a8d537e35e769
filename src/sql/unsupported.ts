/** SQL that is wrong or not modelled. It unwinds to the statement, where it becomes a value with a place. */
export class Unsupported extends Error {}
