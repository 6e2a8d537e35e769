/** The options that name a server, and asking for its password. */
import {
  DEFAULT_TIMEOUT_MS,
  describeTarget,
  LiveError,
  type Failure,
  type Secrets,
  type SessionOptions,
} from "../../connection";
import type { Call, Command } from "../command";
import { ask, asTask, canAsk } from "./dialogue";

const MAX_TIMEOUT_SECONDS = 86_400;

const ASKED_SECRETS: Partial<Record<Failure, { name: keyof Secrets; label: string; otherwise: string }>> = {
  "password-needed": { name: "password", label: "Password", otherwise: "put it in PGPASSWORD or .pgpass" },
  "sslpassword-needed": { name: "sslpassword", label: "Key's passphrase", otherwise: "give it as sslpassword" },
};

export const CONNECTION_OPTIONS = {
  dbname: { value: "TARGET", help: "a URL, key=value pairs or a database's name, as for psql" },
  timeout: { value: "SECONDS", help: `the limit for each statement, ${DEFAULT_TIMEOUT_MS / 1000} by default` },
} satisfies Command["options"];

export const ABOUT_CONNECTING = `It connects as psql does, with PG* variables, .pgpass and .pg_service.conf, and
asks for a password if it needs one.`;

export function connectionOf(call: Call): SessionOptions {
  const seconds = call.count("timeout", MAX_TIMEOUT_SECONDS);
  return { target: call.last("dbname"), timeoutMs: seconds && 1000 * seconds };
}

/** Runs the work, and runs it again with a password from the terminal if the server asks for one. */
export async function onServer<T>(
  connection: SessionOptions,
  work: (options: SessionOptions) => Promise<T>,
): Promise<T> {
  try {
    return await asTask((task) => work({ ...connection, ...task }));
  } catch (error) {
    if (!(error instanceof LiveError)) throw error;
    const secret = ASKED_SECRETS[error.kind];
    if (!secret || connection[secret.name] !== undefined) throw error;
    if (!canAsk()) throw new LiveError(error.kind, `${error.message}; ${secret.otherwise}`);
    const typed = await ask(`${secret.label} for ${describeTarget(connection)}: `, { secret: true });
    return onServer({ ...connection, [secret.name]: typed }, work);
  }
}
