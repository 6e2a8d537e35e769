/** Opens a connection, or says plainly why not. */
import { Client, DatabaseError } from "pg";
import { cancelled, LiveError } from "./error";
import { sslAttempts, type Ssl } from "./ssl";
import { describeAddress, passwordFor, type Address, type Target } from "./target";

export interface Opened {
  client: Client;
  address: Address;
}

const CONNECT_TIMEOUT_SECONDS = 10;
const INVALID_PASSWORD = "28P01";
const INVALID_AUTHORIZATION = "28000";
const NO_SSL = "The server does not support SSL connections";

const NETWORK_REASONS: Partial<Record<string, string>> = {
  ECONNREFUSED: "the connection was refused; is the server running there?",
  ENOENT: "there is no such socket; is the server running there?",
  ENOTFOUND: "the host's name is unknown",
  EAI_AGAIN: "the host's name could not be looked up",
  EHOSTUNREACH: "the host is unreachable",
  ENETUNREACH: "the network is unreachable",
  ECONNRESET: "the connection was closed at once",
};

export async function connect(target: Target, signal: AbortSignal | undefined): Promise<Opened> {
  const failures: LiveError[] = [];
  for (const address of target.addresses) {
    try {
      const client = await connectTo(target, address, signal);
      if (await suits(client, target)) return { client, address };
      await client.end();
      throw new LiveError("unreachable", `${describeAddress(address)} does not suit target_session_attrs`);
    } catch (error) {
      if (!(error instanceof LiveError) || !["unreachable", "timeout"].includes(error.kind)) throw error;
      failures.push(error);
    }
  }
  throw new LiveError(failures.at(-1)!.kind, failures.map(({ message }) => message).join("\n"));
}

async function suits(client: Client, { parameters }: Target): Promise<boolean> {
  const condition = new Map([
    ["primary", "NOT pg_catalog.pg_is_in_recovery()"],
    ["standby", "pg_catalog.pg_is_in_recovery()"],
    ["read-write", "pg_catalog.current_setting('transaction_read_only') = 'off'"],
    ["read-only", "pg_catalog.current_setting('transaction_read_only') = 'on'"],
  ]).get(parameters.target_session_attrs ?? "");
  return condition === undefined || (await client.query(`SELECT WHERE ${condition}`)).rowCount === 1;
}

async function connectTo(target: Target, address: Address, signal: AbortSignal | undefined): Promise<Client> {
  const errors: Error[] = [];
  for (const ssl of sslAttempts(target, address)) {
    try {
      return await attempt(target, address, ssl, signal);
    } catch (error) {
      if (signal?.aborted) throw cancelled();
      errors.push(error as Error);
      if (!mayBeDownToSsl(error as Error)) break;
    }
  }
  const telling = errors.findLast(({ message }) => message !== NO_SSL) ?? errors[0]!;
  throw explained(telling, target, address);
}

async function attempt(target: Target, address: Address, ssl: Ssl, signal: AbortSignal | undefined): Promise<Client> {
  signal?.throwIfAborted();
  const { user, database, parameters } = target;
  const client = new Client({
    host: address.hostaddr ?? address.host,
    port: address.port,
    user,
    database,
    ssl,
    password: () => passwordFor(target, address),
    options: parameters.options,
    application_name: parameters.application_name ?? "scanlens",
    connectionTimeoutMillis: 1000 * timeoutSeconds(target),
    keepAlive: true,
    enableChannelBinding: parameters.channel_binding !== "disable",
    sslnegotiation: ssl && parameters.sslnegotiation === "direct" ? "direct" : "postgres",
  });
  // The query that is running reports the same error.
  client.on("error", () => undefined);
  if (parameters.channel_binding === "require") requireChannelBinding(client, ssl);
  const hangUp = (): void => void client.connection.stream.destroy();
  signal?.addEventListener("abort", hangUp);
  try {
    await client.connect();
    return client;
  } catch (error) {
    hangUp();
    throw error;
  } finally {
    signal?.removeEventListener("abort", hangUp);
  }
}

/** pg binds the channel when the server offers to, but cannot insist. These listeners run before its own. */
function requireChannelBinding({ connection }: Client, ssl: Ssl): void {
  let isOffered = false;
  let isProven = false;
  const insist = (holds: boolean): void => {
    if (holds) return;
    connection.stream.destroy();
    connection.emit("error", new LiveError("rejected", "channel_binding=require, but the server did not offer it"));
  };
  connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) =>
    insist((isOffered = ssl !== false && mechanisms.includes("SCRAM-SHA-256-PLUS"))),
  );
  connection.on("authenticationSASLFinal", () => (isProven = isOffered));
  for (const event of ["authenticationCleartextPassword", "authenticationMD5Password", "authenticationOk"])
    connection.on(event, () => insist(isProven));
}

function timeoutSeconds({ parameters }: Target): number {
  const seconds = Number(parameters.connect_timeout);
  return Number.isFinite(seconds) ? seconds : CONNECT_TIMEOUT_SECONDS;
}

/** Whether the other of SSL and plain text is worth a try. */
function mayBeDownToSsl(error: Error): boolean {
  if (error instanceof DatabaseError) return error.code === INVALID_AUTHORIZATION;
  const { code = "" } = error as NodeJS.ErrnoException;
  return error.message === NO_SSL || /SSL|TLS|CERT|VERIFY/.test(code);
}

function explained(error: Error, target: Target, address: Address): LiveError {
  if (error instanceof LiveError) return error;
  const place = describeAddress(address);
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (code === INVALID_PASSWORD)
    return new LiveError("wrong-password", `${place} rejected the password for user "${target.user}"`);
  if (error instanceof DatabaseError) return new LiveError("rejected", `${place} refused the connection: ${message}`);
  if (message === "timeout expired" || code === "ETIMEDOUT")
    return new LiveError("timeout", `cannot connect to ${place}: no answer within ${timeoutSeconds(target)} s`);
  const reason =
    message === NO_SSL
      ? `it does not offer SSL, and sslmode is ${target.sslmode}`
      : message.startsWith("Connection terminated")
        ? NETWORK_REASONS.ECONNRESET!
        : (NETWORK_REASONS[code] ?? message);
  return new LiveError("unreachable", `cannot connect to ${place}: ${reason}`);
}
