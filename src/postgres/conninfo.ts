/** libpq's ways to write connection parameters. A message never quotes the text, which may hold a password. */
import { LiveError } from "./error";

export type Parameters = Partial<Record<string, string>>;

/** A URL, `key=value` pairs, or a database's name. */
export function parseConninfo(text: string): Parameters {
  if (/^postgres(ql)?:\/\//.test(text)) return parseUrl(text.slice(text.indexOf("//") + 2));
  if (/^\S*:\/\/|^\S*:\S*@/.test(text)) throw malformed("a URL must start with postgresql:// or postgres://");
  return text.includes("=") ? parsePairs(text) : { dbname: text };
}

/** Not a web URL: it may list several hosts or none, and a plus sign is itself. */
function parseUrl(rest: string): Parameters {
  const [, user, password, hostList = "", dbname = "", query = ""] =
    /^(?:([^:/]*)(?::([^/]*))?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s.exec(rest)!;
  const hosts = hostList.split(",").map((each) => /^(?:\[([^\]]*)\]|([^:]*))(?::(\d*))?$/.exec(each));
  const pairs = query.split("&").flatMap((pair) => (pair === "" ? [] : [/^(\w+)=(.*)$/s.exec(pair)]));
  if (dbname.includes("@") || [...hosts, ...pairs].includes(null))
    throw malformed("the URL is malformed; a / ? or @ in a name or password must be percent-encoded");
  const host = hosts.map((each) => each![1] ?? each![2]).join(",");
  const port = hosts.map((each) => each![3] ?? "").join(",");
  const given = [
    ...Object.entries({ user, password, host, port, dbname }),
    ...pairs.map((pair) => [pair![1]!, pair![2]]),
  ];
  const parameters = Object.fromEntries(given.map(([key, value = ""]) => [key!, decoded(value)]));
  return parameters.ssl === "true" ? { sslmode: "require", ...parameters, ssl: "" } : parameters;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw malformed("the URL has a % that starts no valid escape; write it as %25");
  }
}

function parsePairs(text: string): Parameters {
  const pair = /\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(?!')((?:[^\s\\]|\\.)*))\s*/sy;
  const parameters: Parameters = {};
  while (pair.lastIndex < text.length) {
    const match = pair.exec(text);
    if (!match)
      throw malformed("the connection string must be key=value pairs, with quotes round a value that has spaces");
    parameters[match[1]!] = (match[2] ?? match[3]!).replace(/\\(.)/gs, "$1");
  }
  return parameters;
}

/** One section of a pg_service.conf. */
export function parseService(file: string, name: string): Parameters | undefined {
  const lines = file.split(/\r?\n/).map((line) => line.trim());
  const start = lines.indexOf(`[${name}]`);
  if (start < 0) return undefined;
  const end = lines.findIndex((line, at) => at > start && line.startsWith("["));
  const pairs = lines.slice(start, end < 0 ? undefined : end).map((line) => /^(\w+)\s*=\s*(.*)$/.exec(line));
  return Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1]!, pair[2]]] : [])));
}

/** The parameters as `key=value` pairs. */
export function formatConninfo(parameters: Parameters): string {
  const quoted = (value: string): string =>
    /^[^\s'\\]+$/.test(value) ? value : `'${value.replace(/['\\]/g, "\\$&")}'`;
  return Object.entries(parameters)
    .flatMap(([key, value]) => (value && value !== "," ? [`${key}=${quoted(value)}`] : []))
    .join(" ");
}

function malformed(message: string): LiveError {
  return new LiveError("bad-target", message);
}
