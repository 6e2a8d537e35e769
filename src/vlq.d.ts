/** The package has these types, but its "exports" hide them. */
declare module "vlq" {
  export function encode(numbers: number[]): string;
  export function decode(text: string): number[];
}
