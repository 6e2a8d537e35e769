/** Something taken to be true, and where it came from. */
export interface Assumption {
  text: string;
  source: string;
}
