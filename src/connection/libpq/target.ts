/** Which server is meant, found as psql finds it: the connection string, then its service, then PG* variables. */
import { existsSync, readFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { parseConninfo, parseService } from "./conninfo";
import { badTarget, fileError } from "../error";
import { withVariables, type Parameters, type SSL_MODES, type Variables } from "./options";

export interface Secrets {
  /** Comes before any password in the connection string, PGPASSWORD or .pgpass. */
  password?: string;
  /** Unlocks the key of the client's certificate. */
  sslpassword?: string;
}

export interface Connection extends Secrets {
  /** As psql's -d takes it: a URL, `key=value` pairs or a database's name. Without it, PG* variables decide. */
  target?: string;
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
  addresses: Address[];
  user: string;
  database: string;
  sslmode: (typeof SSL_MODES)[number];
  parameters: Parameters;
  /** Holds the default certificates. */
  folder: string;
  env: Variables;
}

const DEFAULT_PORT = 5432;
/** libpq has one compiled in, which differs between builds. */
export const SOCKET_FOLDERS = ["/var/run/postgresql", "/tmp"];
export const IS_WINDOWS = process.platform === "win32";

export function resolveTarget({ target = "", password, sslpassword, env = process.env }: Connection): Target {
  const home = env.HOME ?? homedir();
  const folder = IS_WINDOWS ? join(env.APPDATA ?? home, "postgresql") : join(home, ".postgresql");
  const userFile = (name: string): string => join(IS_WINDOWS ? folder : home, name);
  const given = { ...parseConninfo(target.trim()), ...stated({ password, sslpassword }) };
  const service = given.service ?? env.PGSERVICE;
  const parameters: Parameters = {
    passfile: userFile(IS_WINDOWS ? "pgpass.conf" : ".pgpass"),
    ...stated(
      withVariables({ ...(service && readService(service, userFile(".pg_service.conf"), env)), ...given }, env),
    ),
  };
  const user = parameters.user ?? userInfo().username;
  const database = parameters.dbname ?? user;
  const addresses = addressesOf(parameters);
  if (parameters.requirepeer !== undefined && addresses.some(isSocket)) throw badTarget("requirepeer is not supported");
  return { addresses, user, database, sslmode: sslModeOf(parameters), parameters, folder, env };
}

/** "alice@db.example.com:5432/shop". It holds no password, so it can be shown, or be the key of a stored one. */
export function describeTarget(connection: Connection): string {
  const { addresses, user, database } = resolveTarget(connection);
  return `${user}@${addresses.map(describeAddress).join(",")}/${database}`;
}

export function describeAddress({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function isSocket({ host, hostaddr }: Address): boolean {
  return hostaddr === undefined && host.startsWith("/");
}

export function socketPath({ host, port }: Address): string {
  return `${host}/.s.PGSQL.${port}`;
}

function stated(parameters: Parameters): Parameters {
  return Object.fromEntries(Object.entries(parameters).filter(([, value]) => value));
}

function readService(name: string, usualFile: string, env: Variables): Parameters {
  const files = [env.PGSERVICEFILE ?? usualFile, join(env.PGSYSCONFDIR ?? "/etc/postgresql-common", "pg_service.conf")];
  for (const file of files.filter((each) => each === env.PGSERVICEFILE || existsSync(each))) {
    const service = serviceIn(file, name);
    if (service) return service;
  }
  throw badTarget(`service "${name}" is not defined in ${files.join(" or ")}`);
}

function serviceIn(file: string, name: string): Parameters | undefined {
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    throw fileError(`read the service file ${file}`, error);
  }
  try {
    return parseService(text, name);
  } catch (error) {
    throw badTarget(`${file}, ${(error as Error).message}`);
  }
}

function addressesOf({ hostaddr, host = hostaddr ?? "", port = "" }: Parameters): Address[] {
  const [hosts, hostaddrs, ports] = [host.split(","), hostaddr?.split(","), port.split(",")];
  if (hostaddrs && hostaddrs.length !== hosts.length)
    throw badTarget(`${hostaddrs.length} values of hostaddr do not match ${hosts.length} of host`);
  if (ports.length > 1 && ports.length !== hosts.length)
    throw badTarget(`${ports.length} ports do not match ${hosts.length} hosts`);
  return hosts.map((name, at) => {
    const port = Number(ports[at] ?? ports[0]) || DEFAULT_PORT;
    const hostaddr = hostaddrs?.[at];
    return { host: name || hostaddr || localHost(port), port, ...(hostaddr && { hostaddr }) };
  });
}

function localHost(port: number): string {
  return SOCKET_FOLDERS.find((host) => existsSync(socketPath({ host, port }))) ?? "localhost";
}

function sslModeOf({ sslrootcert, sslnegotiation, sslmode }: Parameters): Target["sslmode"] {
  const mode = (sslmode ?? (sslrootcert === "system" ? "verify-full" : "prefer")) as Target["sslmode"];
  if (sslrootcert === "system" && mode !== "verify-full")
    throw badTarget("sslrootcert=system needs sslmode=verify-full");
  if (sslnegotiation === "direct" && ["disable", "allow", "prefer"].includes(mode))
    throw badTarget("sslnegotiation=direct needs sslmode=require or stronger");
  return mode;
}
