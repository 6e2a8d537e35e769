/** Goes through a target's hosts until one suits, like PQconnectPoll() in fe-connect.c. */
import { randomInt } from "node:crypto";
import { lookup } from "node:dns/promises";
import type { Client } from "pg";
import { cancelled, LiveError } from "../error";
import { explained, logIn } from "./login";
import { describeAddress, isSocket, type Address, type Target } from "./target";

export interface Opened {
  client: Client;
  /** With the IP address that answered, so that a cancel request reaches the same server. */
  address: Address;
}

const IS_READ_ONLY = "pg_catalog.current_setting('transaction_read_only')::pg_catalog.bool";
const SESSION_CONDITIONS: Partial<Record<string, string>> = {
  primary: "NOT pg_catalog.pg_is_in_recovery()",
  standby: "pg_catalog.pg_is_in_recovery()",
  "read-write": `NOT ${IS_READ_ONLY}`,
  "read-only": IS_READ_ONLY,
};

export async function connect(target: Target, signal: AbortSignal | undefined): Promise<Opened> {
  const { target_session_attrs: wanted = "any", load_balance_hosts } = target.parameters;
  const ordered = load_balance_hosts === "random" ? shuffled : <T>(items: T[]): T[] => items;
  const hosts = ordered(target.addresses);
  const failures: LiveError[] = [];
  /** Notes a failure that lets the next address be tried, and throws any other. */
  const passOver = (error: unknown): void => {
    if (signal?.aborted) throw cancelled();
    if (!(error instanceof LiveError) || !["unreachable", "timeout"].includes(error.kind)) throw error;
    failures.push(error);
  };
  for (const kind of wanted === "prefer-standby" ? ["standby", "any"] : [wanted]) {
    failures.length = 0;
    for (const host of hosts)
      for (const address of ordered((await addressesOf(host, target, signal).catch(passOver)) ?? [])) {
        const client = await connectTo(target, address, kind, signal).catch(passOver);
        if (client) return { client, address };
      }
  }
  throw new LiveError(failures.at(-1)!.kind, [...new Set(failures.map(({ message }) => message))].join("\n"));
}

async function addressesOf(address: Address, target: Target, signal: AbortSignal | undefined): Promise<Address[]> {
  if (isSocket(address) || address.hostaddr !== undefined) return [address];
  try {
    const found = await unlessAborted(lookup(address.host, { all: true }), signal);
    return found.map((each) => ({ ...address, hostaddr: each.address }));
  } catch (error) {
    throw explained(error as Error, target, address);
  }
}

function connectTo(target: Target, address: Address, kind: string, signal: AbortSignal | undefined): Promise<Client> {
  const place = describeAddress(address);
  return logIn(target, address, signal, async (holds) => {
    // Node cannot tell whether the server asked for the certificate, but the server can.
    const sawCertificate =
      "(SELECT client_dn FROM pg_catalog.pg_stat_ssl WHERE pid = pg_catalog.pg_backend_pid()) IS NOT NULL";
    if (target.parameters.sslcertmode === "require" && !(await holds(sawCertificate)))
      throw new LiveError("rejected", `sslcertmode is require, but ${place} took no client certificate`);
    const condition = SESSION_CONDITIONS[kind];
    if (condition !== undefined && !(await holds(condition)))
      throw new LiveError("unreachable", `${place} does not suit target_session_attrs=${kind}`);
  });
}

/** getaddrinfo() cannot be interrupted, so it is left behind. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(cancelled());
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

function shuffled<T>(items: T[]): T[] {
  return items.reduce<T[]>((result, item) => result.toSpliced(randomInt(result.length + 1), 0, item), []);
}
