/** Files that describe a database but are not SQL text, and the command that turns each into that. */

const RESTORE = "Run pg_restore --no-data --file=dump.sql on it, and read dump.sql";
const DUMP = "pg_dump --no-data --statistics (before PostgreSQL 18, --schema-only)";

const BY_NAME: [RegExp, string][] = [
  [/\.prisma$/i, `it is a Prisma schema, not SQL. Read the folder prisma/migrations, or the output of ${DUMP}`],
  [
    /schema\.rb$/i,
    "it is Rails' schema in Ruby, not SQL. Run SCHEMA_FORMAT=sql bin/rails db:schema:dump, and read db/structure.sql",
  ],
];

/** By their first bytes, in hex. */
const BY_MAGIC: [string, string][] = [
  ["5047444d50", `it is a dump in one of pg_dump's archive formats, not SQL. ${RESTORE}`],
  ["746f632e64617400", `it is a dump in pg_dump's tar format, not SQL. ${RESTORE}`],
  ["1f8b", compressed("gzip", "gunzip --keep")],
  ["28b52ffd", compressed("zstd", "unzstd")],
  ["04224d18", compressed("lz4", "unlz4")],
  ["fd377a585a00", compressed("xz", "unxz --keep")],
  ["425a68", compressed("bzip2", "bunzip2 --keep")],
  ["504b0304", compressed("zip", "unzip")],
];

const MAGIC_BYTES = 8;

function compressed(format: string, command: string): string {
  return `it is compressed with ${format}. Run ${command} on it, and read the result`;
}

/** What to tell of a folder that holds this file. */
export const DIRECTORY_DUMP = { file: "toc.dat", advice: `it is a dump in pg_dump's directory format. ${RESTORE}` };

/** What the file is and what to run instead, or undefined if it may be SQL. `head` is its first bytes. */
export function otherFormat(name: string, head: Uint8Array): string | undefined {
  const hex = Buffer.from(head.subarray(0, MAGIC_BYTES)).toString("hex");
  return (BY_NAME.find(([pattern]) => pattern.test(name)) ?? BY_MAGIC.find(([magic]) => hex.startsWith(magic)))?.[1];
}
