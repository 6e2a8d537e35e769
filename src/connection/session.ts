/** All work on a server happens in one read-only transaction, with a statement timeout, which is never committed. */
import { createConnection } from "node:net";
import { DatabaseError, Query, type Client, type QueryConfig, type QueryResultRow } from "pg";
import { formatTime } from "../report/format";
import { connect, type Opened } from "./libpq/connect";
import { cancelled, LiveError } from "./error";
import { describeAddress, isSocket, resolveTarget, socketPath, type Connection } from "./libpq/target";
import type { Task } from "./task";

export interface SessionOptions extends Connection, Task {
  /** For each statement. */
  timeoutMs?: number;
  /** The server has accepted the login, whatever becomes of the work. */
  onConnected?: () => void;
}

export interface Session {
  /** As server_version_num. */
  version: number;
  /** Runs exactly one statement. */
  rows<Row extends QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]>;
  /** As SET LOCAL. */
  set(settings: Readonly<Record<string, string>>): Promise<void>;
  /** Undoes the work's settings afterwards. Its timeout or error is given back, and the transaction goes on. */
  attempt<T>(work: () => Promise<T>): Promise<T | LiveError>;
  /** Has one statement analysed and rewritten, but not planned. Gives the DETAIL of each notice that this raises. */
  parse(text: string): Promise<string[]>;
}

export const DEFAULT_TIMEOUT_MS = 30_000;
const OLDEST_VERSION = 130000;
/** How long after its own timeout a server may stay silent before it is taken to be gone. */
const GRACE_MS = 3000;
const QUERY_CANCELED = "57014";
const CANCEL_REQUEST_CODE = 80877102;

export async function withSession<T>(options: SessionOptions, work: (session: Session) => Promise<T>): Promise<T> {
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  options.onProgress?.({ text: "Connecting", share: 0 });
  const opened = await connect(resolveTarget(options), signal);
  options.onConnected?.();
  const { client, address } = opened;
  const hangUp = (): void => void client.connection.stream.destroy();
  const cancel = (): void => requestCancel(opened, hangUp);

  const limits = { query_timeout: timeoutMs + GRACE_MS };
  async function answered<Result>(request: () => Promise<Result>): Promise<Result> {
    try {
      signal?.throwIfAborted();
      return await request();
    } catch (error) {
      throw signal?.aborted ? cancelled() : explained(error as Error, describeAddress(address), timeoutMs);
    }
  }
  async function rows<Row extends QueryResultRow>(text: string, values: unknown[] = []): Promise<Row[]> {
    const query = { text, values, queryMode: "extended", ...limits };
    return (await answered(() => client.query<Row>(query as QueryConfig))).rows;
  }
  const parse = (text: string): Promise<string[]> => answered(() => parseOnly(client, text, limits));
  async function set(settings: Readonly<Record<string, string>>): Promise<void> {
    const text = "SELECT pg_catalog.set_config(key, value, true) FROM pg_catalog.json_each_text($1)";
    await rows(text, [JSON.stringify(settings)]);
  }
  async function attempt<Result>(step: () => Promise<Result>): Promise<Result | LiveError> {
    await rows("SAVEPOINT attempt");
    try {
      return await step();
    } catch (error) {
      if (error instanceof LiveError && (error.kind === "timeout" || error.kind === "rejected")) return error;
      throw error;
    } finally {
      // This also gives up the step's locks.
      await rows("ROLLBACK TO attempt");
      await rows("RELEASE attempt");
    }
  }

  signal?.addEventListener("abort", cancel);
  try {
    await rows("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    await set({ statement_timeout: String(timeoutMs) });
    const [server] = await rows<{ server_version_num: string }>("SHOW server_version_num");
    const version = Number(server!.server_version_num);
    if (version < OLDEST_VERSION) throw new LiveError("rejected", "Scanlens needs PostgreSQL 13 or later");
    const result = await work({ version, rows, set, attempt, parse });
    await rows("ROLLBACK");
    return result;
  } finally {
    signal?.removeEventListener("abort", cancel);
    // The server rolls back what is left open. It is not waited for, since it may be gone.
    void client.end();
    setTimeout(hangUp, GRACE_MS).unref();
  }
}

/** pg would follow Parse with Bind, which plans. */
function parseOnly(client: Client, text: string, limits: object): Promise<string[]> {
  const details: string[] = [];
  const collect = ({ detail = "" }: { detail?: string }): void => void details.push(detail);
  client.on("notice", collect);
  return new Promise<string[]>((resolve, reject) => {
    const query = new Query(text, [], (error) => (error ? reject(error) : resolve(details)));
    query.submit = (connection) => {
      connection.parse({ name: "", text, types: [] }, true);
      connection.sync();
    };
    client.query(Object.assign(query, limits));
  }).finally(() => client.off("notice", collect));
}

/** To hang up would leave the query running until it next had something to send. */
function requestCancel({ client, address }: Opened, then: () => void): void {
  const { processID, secretKey } = client as unknown as { processID: number; secretKey: number };
  const request = Buffer.alloc(16);
  [request.length, CANCEL_REQUEST_CODE, processID, secretKey].forEach((word, at) => request.writeInt32BE(word, 4 * at));
  const socket = isSocket(address)
    ? createConnection(socketPath(address))
    : createConnection(address.port, address.hostaddr ?? address.host);
  socket.setTimeout(GRACE_MS, () => socket.destroy());
  socket.on("error", () => undefined).on("close", then);
  socket.resume().write(request);
}

function explained(error: Error, place: string, timeoutMs: number): LiveError {
  const limit = formatTime(timeoutMs);
  if (!(error instanceof DatabaseError))
    return error.message === "Query read timeout"
      ? new LiveError("dropped", `${place} has stopped answering`)
      : new LiveError("dropped", `the connection to ${place} was lost`);
  // The severity is translated, so a shutdown or a kill is known by its class.
  if (/^(57P|08)/.test(error.code ?? ""))
    return new LiveError("dropped", `${place} closed the connection: ${error.message}`);
  if (error.code === QUERY_CANCELED && !error.message.includes("user request"))
    return new LiveError("timeout", `${place} gave up on a statement after the timeout of ${limit}`);
  return new LiveError("rejected", `${place} answered: ${error.message}`, error.code);
}
