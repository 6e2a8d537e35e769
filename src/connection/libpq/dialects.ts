/** A connection as users have it at hand: in a psql command, a .env line, a JDBC URL or an Npgsql string. */
import { conninfoPairs, formatConninfo, urlPairs } from "./conninfo";
import { badTarget } from "../error";
import { holdsSecret, KEYWORDS, mayHoldSecret, parametersOf, unknownOption, type Pair } from "./options";
import { psqlPairs } from "./psql-command";
import type { Secrets } from "./target";

export interface Parted {
  /** Written anew from the parsed fields, so it is safe to keep in a setting. */
  target: string;
  secrets: Secrets;
}

/** The keys of pgJDBC and Npgsql that mean one of libpq's, in lower case and without spaces or underscores. */
const SYNONYMS: Partial<Record<string, string>> = {
  ...Object.fromEntries(KEYWORDS.map((keyword) => [squeezed(keyword), keyword])),
  server: "host",
  database: "dbname",
  db: "dbname",
  username: "user",
  userid: "user",
  uid: "user",
  pwd: "password",
  psw: "password",
  timeout: "connect_timeout",
  rootcertificate: "sslrootcert",
  sslcertificate: "sslcert",
  targetsessionattributes: "target_session_attrs",
};

/** They tune Npgsql itself. Without them a connection goes to the same place, and no less safely. */
const DRIVER_ONLY =
  /^(pooling|m(in|ax)(imum)?poolsize|commandtimeout|includeerrordetail|persistsecurityinfo|trustservercertificate)$/;

/** Throws a LiveError that quotes no part of a secret. */
export function partSecrets(typed: string): Parted {
  const { password, sslpassword, ...rest } = parametersOf(pairsOf(typed.trim()));
  for (const [key, value] of Object.entries(rest)) if (mayHoldSecret(value)) throw holdsSecret(key);
  return {
    target: formatConninfo(rest),
    secrets: { ...(password && { password }), ...(sslpassword && { sslpassword }) },
  };
}

function pairsOf(text: string): Pair[] {
  const command = psqlPairs(text, pairsOf);
  if (command) return command;
  const assigned = /^(?:export\s+)?[A-Z_]*(?:URL|URI|DSN)\s*=\s*(.*)$/s.exec(text)?.[1] ?? text;
  const bare = /^(["'])(.*)\1$/s.exec(assigned)?.[2] ?? assigned;
  const [, jdbc, rest] = /^(jdbc:)?postgres(?:ql)?(?:\+\w+)?:\/\/(.*)$/is.exec(bare) ?? [];
  if (rest !== undefined) return jdbc ? jdbcPairs(rest) : inLowerCase(conninfoPairs(`postgresql://${rest}`));
  if (isSeparatedBy(";", bare)) return translated(separatedPairs(";", bare)).flatMap(npgsqlPairs);
  if (isSeparatedBy(",", bare)) return translated(separatedPairs(",", bare));
  // As a database's name, a .pgpass line or another program's command would be saved whole.
  if (!bare.includes("=") && /[\s:@]/.test(bare))
    throw badTarget("the connection must be a URL, key=value pairs or a psql command");
  return inLowerCase(conninfoPairs(bare));
}

function inLowerCase(pairs: Pair[]): Pair[] {
  return pairs.map(([key, value]) => [key.toLowerCase(), value]);
}

/** The first value ends at the separator. A password may hold one, so after that the next key must be a known one. */
function isSeparatedBy(separator: string, text: string): boolean {
  const [, first = "", second = ""] =
    new RegExp(String.raw`^([\w ]+)=\s*[^\s=';]*?\s*${separator}\s*([\w ]+)=`).exec(text) ?? [];
  return Object.hasOwn(SYNONYMS, squeezed(/^(password|sslpassword)$/.test(first) ? second : first));
}

/** ADO.NET's syntax: a value may be in either kind of quotes, which are doubled within it. */
function separatedPairs(separator: string, text: string): Pair[] {
  const value = String.raw`"((?:[^"]|"")*)"|'((?:[^']|'')*)'|([^${separator}]*)`;
  const pair = new RegExp(String.raw`([\w ]+)=\s*(?:${value})\s*(?:${separator}[\s${separator}]*|$)`, "y");
  const pairs: Pair[] = [];
  while (pair.lastIndex < text.length) {
    const [, key, doubleQuoted, quoted, plain] = pair.exec(text) ?? [];
    if (key === undefined)
      throw badTarget(`the connection string needs quotes round a value that holds "${separator}"`);
    pairs.push([key.trim(), doubleQuoted?.replaceAll('""', '"') ?? quoted?.replaceAll("''", "'") ?? plain!.trim()]);
  }
  return pairs;
}

function translated(pairs: Pair[]): Pair[] {
  return pairs.flatMap(([key, value], at): Pair[] => {
    if (DRIVER_ONLY.test(squeezed(key))) return [];
    if (!Object.hasOwn(SYNONYMS, squeezed(key))) throw unknownOption(pairs, at, KEYWORDS);
    return [[SYNONYMS[squeezed(key)]!, value]];
  });
}

function npgsqlPairs([key, value]: Pair): Pair[] {
  // A host may carry its port, and a choice is spelled as VerifyFull.
  if (key === "host" && /^[^:]*:\d+(,|$)/.test(value)) return urlPairs(value).location;
  const isChoice = ["sslmode", "sslnegotiation", "channel_binding", "target_session_attrs"].includes(key);
  return [[key, isChoice ? value.replace(/(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase() : value]];
}

function jdbcPairs(rest: string): Pair[] {
  // In pgJDBC a plus sign is a space, and ssl=true means verify-full unless sslmode is given.
  const { location, query } = urlPairs(rest.replace(/\?.*/s, (text) => text.replaceAll("+", "%20")));
  const asksForSsl = query.some(([key, value]) => key === "ssl" && value.toLowerCase() !== "false");
  const options = translated(query.filter(([key]) => key !== "ssl"));
  return [...location, ...(asksForSsl ? [["sslmode", "verify-full"] as const] : []), ...options];
}

function squeezed(key: string): string {
  return key.toLowerCase().replace(/[ _]/g, "");
}
