/** Logs in at one address, with or without SSL, or says plainly why not. */
import { Client, DatabaseError } from "pg";
import { guardAuthentication } from "./authentication";
import { LiveError } from "../error";
import { passwordFor } from "./password";
import { sslAttempts, type Ssl } from "./ssl";
import { describeAddress, type Address, type Target } from "./target";

/** Throws to turn a server down. `holds` asks it for the truth of a condition. */
type Vetting = (holds: (condition: string) => Promise<boolean>) => Promise<void>;

/** libpq would wait for ever. */
const CONNECT_TIMEOUT_SECONDS = 10;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const INVALID_PASSWORD = "28P01";
const INVALID_AUTHORIZATION = "28000";
const CANNOT_CONNECT_NOW = "57P03";
const NO_SSL = "The server does not support SSL connections";
const TIMED_OUT = "ETIMEDOUT";

const NETWORK_REASONS: Partial<Record<string, string>> = {
  ECONNREFUSED: "the connection was refused; is the server running there?",
  ENOENT: "there is no such socket; is the server running there?",
  ENOTFOUND: "the host's name is unknown",
  EAI_AGAIN: "the host's name could not be looked up",
  EHOSTUNREACH: "the host is unreachable",
  ENETUNREACH: "the network is unreachable",
  ECONNRESET: "the connection was closed at once",
};

export async function logIn(
  target: Target,
  address: Address,
  signal: AbortSignal | undefined,
  vet: Vetting,
): Promise<Client> {
  const errors: Error[] = [];
  for (const ssl of sslAttempts(target, address)) {
    try {
      return await attempt(target, address, ssl, signal, vet);
    } catch (error) {
      errors.push(error as Error);
      // libpq tries the other way after a wrong password too, and so would send it again in plain text.
      if (!isSslFailure(error as Error) && (error as DatabaseError).code !== INVALID_AUTHORIZATION) break;
    }
  }
  throw explained(errors.findLast(({ message }) => message !== NO_SSL) ?? errors[0]!, target, address);
}

async function attempt(
  target: Target,
  address: Address,
  ssl: Ssl,
  signal: AbortSignal | undefined,
  vet: Vetting,
): Promise<Client> {
  signal?.throwIfAborted();
  const client = newClient(target, address, ssl);
  // The query that is running reports the same error.
  client.on("error", () => undefined);
  guardAuthentication(client, target.parameters, ssl !== false, describeAddress(address));
  const hangUp = (): void => void client.connection.stream.destroy();
  const timeOut = (): void => void client.connection.stream.destroy(Object.assign(new Error(), { code: TIMED_OUT }));
  const timeoutMs = 1000 * timeoutSeconds(target);
  const timer = setTimeout(timeOut, timeoutMs > 0 ? Math.min(timeoutMs, LONGEST_TIMER_MS) : LONGEST_TIMER_MS);
  signal?.addEventListener("abort", hangUp);
  try {
    await client.connect();
    await vet(async (condition) => (await client.query(`SELECT WHERE ${condition}`)).rowCount === 1);
    return client;
  } catch (error) {
    // A server that is turned down is told so, or it would log a lost connection.
    if (error instanceof LiveError && error.kind === "unreachable") await client.end();
    hangUp();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", hangUp);
  }
}

function newClient(target: Target, address: Address, ssl: Ssl): Client {
  const { user, database, parameters, env } = target;
  const client = new Client({
    host: address.hostaddr ?? address.host,
    port: address.port,
    ssl,
    user,
    password: () => passwordFor(target, address),
    keepAlive: Number(parameters.keepalives) !== 0,
    keepAliveInitialDelayMillis: 1000 * Math.max(0, Number(parameters.keepalives_idle ?? 0)),
    enableChannelBinding: ssl !== false && parameters.channel_binding !== "disable",
    sslnegotiation: ssl && parameters.sslnegotiation === "direct" ? "direct" : "postgres",
  });
  const fromVariables = Object.entries({ datestyle: env.PGDATESTYLE, timezone: env.PGTZ, geqo: env.PGGEQO });
  const startup = {
    user,
    database,
    application_name: parameters.application_name ?? parameters.fallback_application_name ?? "scanlens",
    ...(parameters.options && { options: parameters.options }),
    ...Object.fromEntries(fromVariables.filter(([, value]) => value && value.toLowerCase() !== "default")),
  };
  // pg's own startup packet cannot hold these settings, and takes others from this process's variables.
  return Object.assign(client, { getStartupConf: () => startup });
}

function timeoutSeconds({ parameters }: Target): number {
  return Number(parameters.connect_timeout ?? CONNECT_TIMEOUT_SECONDS);
}

/** OpenSSL's verdicts on a certificate are the only codes that do not start with E. */
function isSslFailure(error: Error): boolean {
  if (error instanceof DatabaseError) return false;
  const { code = "" } = error as NodeJS.ErrnoException;
  return error.message === NO_SSL || /^([A-DF-Z]|EPROTO$|ERR_(O?SSL|TLS)_)/.test(code);
}

/** The kinds "unreachable" and "timeout" let the next host be tried. */
export function explained(error: Error, target: Target, address: Address): LiveError {
  if (error instanceof LiveError) return error;
  const place = describeAddress(address);
  const { code = "", message } = error as NodeJS.ErrnoException;
  const failure = (kind: LiveError["kind"], reason: string): LiveError =>
    new LiveError(kind, `cannot connect to ${place}: ${reason}`);
  if (code === INVALID_PASSWORD)
    return new LiveError("wrong-password", `${place} rejected the password for user "${target.user}"`);
  if (code === CANNOT_CONNECT_NOW) return failure("unreachable", message);
  if (error instanceof DatabaseError) return new LiveError("rejected", `${place} refused the connection: ${message}`);
  if (code === TIMED_OUT) return failure("timeout", `no answer within ${timeoutSeconds(target)} s`);
  if (message === NO_SSL) return failure("rejected", `it does not offer SSL, and sslmode is ${target.sslmode}`);
  if (isSslFailure(error)) return failure("rejected", /:SSL routines:\w*:([^:]+)/.exec(message)?.[1] ?? message);
  if (message.startsWith("Connection terminated")) return failure("unreachable", NETWORK_REASONS.ECONNRESET!);
  return failure("unreachable", NETWORK_REASONS[code] ?? message);
}
