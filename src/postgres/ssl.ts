/** libpq's SSL modes. pg has only on and off, and checks certificates in modes where psql does not. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { checkServerIdentity, type ConnectionOptions } from "node:tls";
import { fileError, LiveError } from "./error";
import { isSocket, type Address, type Target } from "./target";

export type Ssl = ConnectionOptions | false;

/** The ways to connect, in the order to try them. */
export function sslAttempts(target: Target, address: Address): Ssl[] {
  if (target.sslmode === "disable" || isSocket(address)) return [false];
  const ssl = sslOptions(target, address);
  return target.sslmode === "allow" ? [false, ssl] : target.sslmode === "prefer" ? [ssl, false] : [ssl];
}

function sslOptions({ sslmode, parameters, folder }: Target, { host }: Address): ConnectionOptions {
  const read = (key: string, usualName: string): Buffer | undefined => {
    const path = parameters[key] ?? join(folder, usualName);
    try {
      return parameters[key] !== undefined || existsSync(path) ? readFileSync(path) : undefined;
    } catch (error) {
      throw fileError(`read the ${key} ${path}`, error);
    }
  };
  const trustsSystem = parameters.sslrootcert === "system";
  const ca = trustsSystem ? undefined : read("sslrootcert", "root.crt");
  if (trustsSystem && sslmode !== "verify-full")
    throw new LiveError("bad-target", "sslrootcert=system needs sslmode=verify-full");
  if (!ca && !trustsSystem && sslmode.startsWith("verify"))
    throw new LiveError(
      "bad-target",
      `sslmode=${sslmode} needs a root certificate: give sslrootcert a file or "system", or put one in ${join(folder, "root.crt")}`,
    );
  return {
    ca,
    crl: read("sslcrl", "root.crl"),
    cert: read("sslcert", "postgresql.crt"),
    key: read("sslkey", "postgresql.key"),
    passphrase: parameters.sslpassword,
    rejectUnauthorized: trustsSystem || ca !== undefined,
    checkServerIdentity: (_, certificate) =>
      sslmode === "verify-full" ? checkServerIdentity(host, certificate) : undefined,
  };
}
