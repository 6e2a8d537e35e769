/** The package's main function reads only this process's variables, so its parts are used. */
declare module "pgpass/lib/helper.js" {
  type Key = Record<"host" | "port" | "database" | "user", string>;
  export function parseLine(line: string): (Key & { password: string }) | null;
  export function match(wanted: Key, entry: Key): boolean;
}
