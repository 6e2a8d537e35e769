/** The connection options of PostgreSQL 18's libpq. A message never quotes a value, which may hold a password. */
import { isIP } from "node:net";
import { suggestion } from "../../common/suggestion";
import { alternatives } from "../../settings/values";
import { badTarget } from "../error";

interface Option {
  /** The environment variable that it falls back to. */
  variable?: string;
  /** The end of a sentence on what is wrong with a value, if anything is. */
  fault?: (value: string) => string | undefined;
}

type Fault = NonNullable<Option["fault"]>;

export const AUTH_METHODS = ["password", "md5", "gss", "sspi", "scram-sha-256", "oauth", "none"] as const;
export const TLS_VERSIONS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"] as const;
export const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;

const oneOf =
  (...choices: string[]): Fault =>
  (value) =>
    choices.includes(value) ? undefined : `must be ${alternatives(choices)}`;

/** For what Node or pg cannot do. The values that ask for nothing are let through. */
const unsupportedUnless =
  (...values: string[]): Fault =>
  (value) =>
    value === "" || values.includes(value) ? undefined : "is not supported";

const eachOfList =
  (isValid: (item: string) => boolean, fault: string): Fault =>
  (value) =>
    value.split(",").every((item) => item === "" || isValid(item)) ? undefined : fault;

const integer: Fault = (value) => (/^\s*[-+]?\d+\s*$/.test(value) ? undefined : "must be a whole number");

const tlsVersion: Fault = (value) =>
  value === "" || tlsVersionOf(value) ? undefined : `must be ${alternatives(TLS_VERSIONS)}`;

const authMethods: Fault = (value) => {
  if (value === "") return undefined;
  const items = value.split(",");
  const methods = items.map((item) => item.replace(/^!/, ""));
  if (!methods.every((method) => AUTH_METHODS.some((each) => each === method)))
    return `must be a list of ${alternatives(AUTH_METHODS)}`;
  if (new Set(items.map((item) => item.startsWith("!"))).size > 1) return "must negate all of its methods or none";
  return new Set(methods).size < methods.length ? "names a method twice" : undefined;
};

const OPTIONS = {
  host: {
    variable: "PGHOST",
    fault: eachOfList(
      (host) => /^(\/[^=;]*|[\p{L}\p{N}_.-]+)$/u.test(host) || isIP(host) !== 0,
      "must be a name, an IP address or the absolute path of a socket's folder",
    ),
  },
  hostaddr: { variable: "PGHOSTADDR", fault: eachOfList((address) => isIP(address) !== 0, "must be an IP address") },
  port: {
    variable: "PGPORT",
    fault: eachOfList(
      (port) => !integer(port) && Number(port) >= 1 && Number(port) <= 65535,
      "must be a number from 1 to 65535",
    ),
  },
  dbname: { variable: "PGDATABASE" },
  user: { variable: "PGUSER" },
  password: { variable: "PGPASSWORD" },
  passfile: { variable: "PGPASSFILE" },
  service: { variable: "PGSERVICE" },
  options: { variable: "PGOPTIONS" },
  application_name: { variable: "PGAPPNAME" },
  fallback_application_name: {},
  // Scanlens always speaks UTF-8, and shows no text in the server's bytes.
  client_encoding: { variable: "PGCLIENTENCODING" },
  connect_timeout: { variable: "PGCONNECT_TIMEOUT", fault: integer },
  target_session_attrs: {
    variable: "PGTARGETSESSIONATTRS",
    fault: oneOf("any", "read-write", "read-only", "primary", "standby", "prefer-standby"),
  },
  load_balance_hosts: { variable: "PGLOADBALANCEHOSTS", fault: oneOf("disable", "random") },
  replication: { fault: unsupportedUnless("0", "false", "off", "no") },
  // pg speaks protocol 3.0 alone.
  min_protocol_version: { variable: "PGMINPROTOCOLVERSION", fault: unsupportedUnless("3.0") },
  max_protocol_version: { variable: "PGMAXPROTOCOLVERSION", fault: oneOf("3.0", "3.2", "latest") },

  keepalives: { fault: integer },
  keepalives_idle: { fault: integer },
  keepalives_interval: { fault: unsupportedUnless("0") },
  keepalives_count: { fault: unsupportedUnless("0") },
  tcp_user_timeout: { fault: unsupportedUnless("0") },

  sslmode: { variable: "PGSSLMODE", fault: oneOf(...SSL_MODES) },
  sslnegotiation: { variable: "PGSSLNEGOTIATION", fault: oneOf("postgres", "direct") },
  sslrootcert: { variable: "PGSSLROOTCERT" },
  sslcrl: { variable: "PGSSLCRL" },
  sslcrldir: { variable: "PGSSLCRLDIR" },
  sslcert: { variable: "PGSSLCERT" },
  sslkey: { variable: "PGSSLKEY" },
  sslpassword: {},
  sslcertmode: { variable: "PGSSLCERTMODE", fault: oneOf("disable", "allow", "require") },
  sslsni: { variable: "PGSSLSNI", fault: oneOf("0", "1") },
  ssl_min_protocol_version: { variable: "PGSSLMINPROTOCOLVERSION", fault: tlsVersion },
  ssl_max_protocol_version: { variable: "PGSSLMAXPROTOCOLVERSION", fault: tlsVersion },
  sslcompression: { variable: "PGSSLCOMPRESSION", fault: unsupportedUnless("0") },
  sslkeylogfile: { fault: unsupportedUnless() },

  channel_binding: { variable: "PGCHANNELBINDING", fault: oneOf("disable", "prefer", "require") },
  require_auth: { variable: "PGREQUIREAUTH", fault: authMethods },
  // It applies only to a socket, where it is refused.
  requirepeer: { variable: "PGREQUIREPEER" },
  gssencmode: {
    variable: "PGGSSENCMODE",
    fault: (value) => (value === "require" ? "is not supported as require" : oneOf("disable", "prefer")(value)),
  },
  // These apply only once a server asks for GSSAPI, which ends the attempt.
  krbsrvname: { variable: "PGKRBSRVNAME" },
  gsslib: { variable: "PGGSSLIB" },
  gssdelegation: { variable: "PGGSSDELEGATION" },
  scram_client_key: { fault: unsupportedUnless() },
  scram_server_key: { fault: unsupportedUnless() },
  oauth_issuer: { fault: unsupportedUnless() },
  oauth_client_id: { fault: unsupportedUnless() },
  oauth_client_secret: { fault: unsupportedUnless() },
  oauth_scope: { fault: unsupportedUnless() },
} satisfies Record<string, Option>;

export type Keyword = keyof typeof OPTIONS;

/** As in libpq, an empty value hides the environment's, and mostly stands for the default. */
export type Parameters = Partial<Record<Keyword, string>>;

export type Pair = readonly [key: string, value: string];

export type Variables = Partial<Record<string, string>>;

export const KEYWORDS = Object.keys(OPTIONS) as readonly Keyword[];

const SECRET_KEY = /pass(word|wd)|pwd|psw|secret|scram_\w+_key/i;

/** A password's key, a URL's `user:password@`, and a line of .pgpass. */
const SECRETS_IN_TEXT = [
  new RegExp(String.raw`(${SECRET_KEY.source})["']?\s*[=:]`, "i"),
  /:[^\s@]*@|:\/\/.*:.*@/s,
  /^[^:\s=]+:(\d+|\*):[^:]+:[^:]+:./,
];

export function mayHoldSecret(text: string): boolean {
  return SECRETS_IN_TEXT.some((pattern) => pattern.test(text));
}

export function keywordOfVariable(name: string): Keyword | undefined {
  return KEYWORDS.find((keyword) => (OPTIONS[keyword] as Option).variable === name);
}

export function tlsVersionOf(text: string): (typeof TLS_VERSIONS)[number] | undefined {
  return TLS_VERSIONS.find((version) => version.toLowerCase() === text.toLowerCase());
}

/** Checks each pair. Of two with one key, the later wins. */
export function parametersOf(pairs: readonly Pair[]): Parameters {
  const parameters: Parameters = {};
  pairs.forEach(([key, value], at) => {
    if (key === "requiressl") parameters.sslmode = value.startsWith("1") ? "require" : "prefer";
    else if (isKeyword(key)) parameters[key] = checked(key, value, key);
    else throw unknownOption(pairs, at, KEYWORDS);
  });
  return parameters;
}

/** Fills in from the environment what is not given, like conninfo_add_defaults(). */
export function withVariables(given: Parameters, env: Variables): Parameters {
  const parameters = { ...given };
  for (const keyword of KEYWORDS) {
    const { variable }: Option = OPTIONS[keyword];
    const value = variable && env[variable];
    if (value !== undefined) parameters[keyword] ??= checked(keyword, value, variable!);
  }
  if (env.PGREQUIRESSL?.startsWith("1")) parameters.sslmode ??= "require";
  return parameters;
}

export function unknownOption(pairs: readonly Pair[], at: number, known: readonly string[]): Error {
  const [key, value] = pairs[at]!;
  const hint = suggestion(key.toLowerCase(), known);
  // What follows a password may be the rest of it, and so may what comes before a stray @.
  const mayBeSecret = SECRET_KEY.test(pairs[at - 1]?.[0] ?? "") || value.includes("@");
  const isQuotable = /^[\w .-]+$/.test(key) && (!mayBeSecret || hint !== "");
  return badTarget(
    isQuotable
      ? `unknown connection option "${key}"${hint}`
      : "a connection option is unknown; it is not shown, since it may be part of a password that needs quoting",
  );
}

function isKeyword(key: string): key is Keyword {
  return Object.hasOwn(OPTIONS, key);
}

function checked(keyword: Keyword, value: string, name: string): string {
  const option: Option = OPTIONS[keyword];
  const fault = value.includes("\0") ? "holds a NUL character" : option.fault?.(value);
  if (fault !== undefined) throw badTarget(`${name} ${fault}`);
  // Messages show these, and a wrong separator puts the next option inside one.
  if (["dbname", "user", "service", "host"].includes(keyword) && mayHoldSecret(value)) throw holdsSecret(name);
  return value;
}

export function holdsSecret(name: string): Error {
  return badTarget(`${name} seems to hold a password; check what separates it from the next option`);
}
