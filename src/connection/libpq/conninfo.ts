/** libpq's ways to write connection parameters. A message never quotes the text, which may hold a password. */
import { badTarget } from "../error";
import { KEYWORDS, parametersOf, type Pair, type Parameters } from "./options";

/** A URL, `key=value` pairs, or a database's name. */
export function parseConninfo(text: string): Parameters {
  return parametersOf(conninfoPairs(text));
}

export function conninfoPairs(text: string): Pair[] {
  if (/^postgres(ql)?:\/\//.test(text)) {
    const { location, query } = urlPairs(text.slice(text.indexOf("//") + 2));
    return [...location, ...query.map(withoutJdbcSsl)];
  }
  if (/^[^=]*(:\/\/|:\S*@)/.test(text)) throw badTarget("a URL must start with postgresql:// or postgres://");
  if (text.includes("=")) return keywordPairs(text);
  return text === "" ? [] : [["dbname", text]];
}

function withoutJdbcSsl([key, value]: Pair): Pair {
  return key === "ssl" && value === "true" ? ["sslmode", "require"] : [key, value];
}

/** What follows the two slashes. It is not a web URL: it may list several hosts or none, and a plus sign is itself. */
export function urlPairs(rest: string): { location: Pair[]; query: Pair[] } {
  const [, user, password, hostList = "", dbname = "", query = ""] =
    /^(?:([^:/?]*)(?::(?!\d+\?\w+=)([^/]*))?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s.exec(rest)!;
  const hosts = hostList.split(",").map((each) => /^(?:\[([^\]]*)\]|([^:]*))(?::(\d*))?$/.exec(each));
  const pairs = query.split("&").flatMap((pair) => (pair === "" ? [] : [/^([^=]+)=(.*)$/s.exec(pair)]));
  if (dbname.includes("@") || [...hosts, ...pairs].includes(null))
    throw badTarget("the URL is malformed; a / ? & or @ in a name or password must be percent-encoded");
  const host = hosts.map((each) => each![1] ?? each![2]).join(",");
  const port = hosts.map((each) => each![3] ?? "").join(",");
  return {
    location: Object.entries({ user, password, host, port, dbname }).flatMap(([key, value]): Pair[] =>
      value ? [[key, decoded(value)]] : [],
    ),
    query: pairs.map((pair) => [decoded(pair![1]!), decoded(pair![2]!)]),
  };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw badTarget("the URL has a % that starts no valid escape; write it as %25");
  }
}

function keywordPairs(text: string): Pair[] {
  const pair = /\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(?!')((?:[^\s\\]|\\.)*))\s*/sy;
  const pairs: Pair[] = [];
  while (pair.lastIndex < text.length) {
    const match = pair.exec(text);
    if (!match)
      throw badTarget("the connection string must be key=value pairs, with quotes round a value that has spaces");
    pairs.push([match[1]!, (match[2] ?? match[3]!).replace(/\\(.)/gs, "$1")]);
  }
  return pairs;
}

/** One section of a pg_service.conf, in which the first value of a key wins. */
export function parseService(file: string, name: string): Parameters | undefined {
  const lines = file.split("\n").map((line) => line.trim());
  const start = lines.findIndex((line) => line.startsWith(`[${name}]`));
  if (start < 0) return undefined;
  const parameters: Parameters = {};
  for (let at = start + 1; at < lines.length && !lines[at]!.startsWith("["); at++) {
    if (/^(#|$)/.test(lines[at]!)) continue;
    try {
      Object.assign(parameters, { ...serviceLine(lines[at]!), ...parameters });
    } catch (error) {
      throw badTarget(`line ${at + 1}: ${(error as Error).message}`);
    }
  }
  return parameters;
}

function serviceLine(line: string): Parameters {
  if (line.startsWith("ldap")) throw badTarget("LDAP lookups are not supported");
  const [, key, value] = /^(\w+)\s*=\s*(.*)$/.exec(line) ?? [];
  if (key === undefined) throw badTarget("it must be key=value");
  if (key === "service") throw badTarget("a service cannot name another");
  return parametersOf([[key, value!]]);
}

/** The parameters as `key=value` pairs. */
export function formatConninfo(parameters: Parameters): string {
  const quoted = (value: string): string =>
    /^[^\s'\\]+$/.test(value) ? value : `'${value.replace(/['\\]/g, "\\$&")}'`;
  return KEYWORDS.flatMap((key) => (parameters[key] === undefined ? [] : `${key}=${quoted(parameters[key])}`)).join(
    " ",
  );
}
