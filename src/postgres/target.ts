/** Which server is meant, found as psql finds it: the connection string, then its service, then PG* variables. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { match, parseLine } from "pgpass/lib/helper.js";
import { alternatives } from "../settings/values";
import { formatConninfo, parseConninfo, parseService, type Parameters } from "./conninfo";
import { LiveError } from "./error";

export type Variables = Partial<Record<string, string>>;

export interface Connection {
  /** As psql's -d takes it: a URL, `key=value` pairs or a database's name. Without it, PG* variables decide. */
  target?: string;
  /** Comes before any password in `target`, PGPASSWORD or .pgpass. */
  password?: string;
  /** This process's by default. */
  env?: Variables;
}

export interface Address {
  host: string;
  port: number;
  /** Where to connect, if not to `host`, which then only names the server. */
  hostaddr?: string;
}

export interface Target {
  /** Tried in order. */
  addresses: Address[];
  user: string;
  database: string;
  sslmode: (typeof SSL_MODES)[number];
  parameters: Parameters;
  /** Holds the default certificates. */
  folder: string;
}

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;
const DEFAULT_PORT = "5432";
const SOCKET_FOLDERS = ["/var/run/postgresql", "/tmp"];
const IS_WINDOWS = process.platform === "win32";

const VARIABLES: Readonly<Record<string, string>> = {
  ...Object.fromEntries(
    "host hostaddr port user password passfile service options connect_timeout sslmode sslrootcert sslcert sslkey sslcrl sslnegotiation gssencmode"
      .split(" ")
      .map((key) => [key, `PG${key.toUpperCase()}`]),
  ),
  dbname: "PGDATABASE",
  application_name: "PGAPPNAME",
  channel_binding: "PGCHANNELBINDING",
  require_auth: "PGREQUIREAUTH",
  target_session_attrs: "PGTARGETSESSIONATTRS",
};

export function resolveTarget({ target = "", password, env = process.env }: Connection): Target {
  const home = env.HOME ?? homedir();
  const folder = IS_WINDOWS ? join(env.APPDATA ?? home, "postgresql") : join(home, ".postgresql");
  const userFile = (name: string): string => join(IS_WINDOWS ? folder : home, name);
  const given = stated({ ...parseConninfo(target.trim()), ...stated({ password }) });
  const fromVariables = stated(Object.fromEntries(Object.entries(VARIABLES).map(([key, name]) => [key, env[name]])));
  const service = given.service ?? fromVariables.service;
  const serviceFiles = [
    env.PGSERVICEFILE ?? userFile(".pg_service.conf"),
    join(env.PGSYSCONFDIR ?? "/etc/postgresql-common", "pg_service.conf"),
  ];
  const parameters: Parameters = {
    passfile: userFile(IS_WINDOWS ? "pgpass.conf" : ".pgpass"),
    ...fromVariables,
    ...(service !== undefined && stated(readService(service, serviceFiles))),
    ...given,
  };
  // To ignore one of these would be to connect less safely than was asked.
  if (parameters.gssencmode === "require") throw new LiveError("bad-target", "gssencmode=require is not supported");
  if (parameters.require_auth) throw new LiveError("bad-target", "require_auth is not supported");
  const user = parameters.user ?? userInfo().username;
  const database = parameters.dbname ?? user;
  return { addresses: addressesOf(parameters), user, database, sslmode: sslModeOf(parameters), parameters, folder };
}

/** "alice@db.example.com:5432/shop". It holds no password, so it can be shown, or be the key of a stored one. */
export function describeTarget(connection: Connection): string {
  const { addresses, user, database } = resolveTarget(connection);
  return `${user}@${addresses.map(describeAddress).join(",")}/${database}`;
}

/** Parts a connection string into what may be kept in a setting, and its password. */
export function withoutPassword(text: string): { target: string; password?: string } {
  const { password, sslpassword, ...rest } = parseConninfo(text.trim());
  return { target: password || sslpassword ? formatConninfo(rest) : text, ...(password && { password }) };
}

export function describeAddress({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function isSocket({ host }: Address): boolean {
  return host.startsWith("/");
}

export function socketPath({ host, port }: Address): string {
  return `${host}/.s.PGSQL.${port}`;
}

/** Throws if there is none. */
export function passwordFor({ parameters, user, database }: Target, address: Address): string {
  if (parameters.password) return parameters.password;
  const file = parameters.passfile!;
  const text = readIfThere(file);
  const isExposed = text !== undefined && !IS_WINDOWS && (statSync(file).mode & 0o077) !== 0;
  const hosts = SOCKET_FOLDERS.includes(address.host) ? [address.host, "localhost"] : [address.host];
  const entry = (isExposed ? [] : (text?.split(/\r?\n/) ?? []))
    .map((line) => (line.startsWith("#") ? null : parseLine(line)))
    .find((each) => each && hosts.some((host) => match({ host, port: String(address.port), database, user }, each)));
  if (entry) return entry.password;
  const remark = isExposed ? `; ${file} is ignored because others may read it (chmod 600)` : "";
  throw new LiveError("password-needed", `${describeAddress(address)} needs a password for user "${user}"${remark}`);
}

function stated(parameters: Parameters): Parameters {
  return Object.fromEntries(Object.entries(parameters).filter(([, value = ""]) => value !== ""));
}

function readService(name: string, files: readonly string[]): Parameters {
  for (const file of files) {
    const service = parseService(readIfThere(file) ?? "", name);
    if (service) return service;
  }
  throw new LiveError("bad-target", `service "${name}" is not defined in ${files.join(" or ")}`);
}

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}

function addressesOf({ hostaddr = "", host = hostaddr, port = "" }: Parameters): Address[] {
  const [hosts, hostaddrs, ports] = [host.split(","), hostaddr.split(","), port.split(",")];
  if (ports.length > 1 && ports.length !== hosts.length)
    throw new LiveError("bad-target", `${ports.length} ports do not match ${hosts.length} hosts`);
  return hosts.map((name, at) => {
    const digits = (ports[at] ?? ports[0]!) || DEFAULT_PORT;
    const port = Number(digits);
    if (!/^\d+$/.test(digits) || port < 1 || port > 65535)
      throw new LiveError("bad-target", "the port must be a number from 1 to 65535");
    return { host: name || localHost(port), port, ...(hostaddrs[at] && { hostaddr: hostaddrs[at] }) };
  });
}

/** libpq has one socket folder compiled in, which differs between builds. */
function localHost(port: number): string {
  return SOCKET_FOLDERS.find((host) => existsSync(socketPath({ host, port }))) ?? "localhost";
}

function sslModeOf({
  sslrootcert,
  sslmode = sslrootcert === "system" ? "verify-full" : "prefer",
}: Parameters): Target["sslmode"] {
  const mode = SSL_MODES.find((each) => each === sslmode);
  if (mode) return mode;
  throw new LiveError("bad-target", `sslmode must be ${alternatives([...SSL_MODES])}`);
}
