/** libpq's SSL options, like initialize_SSL() in fe-secure-openssl.c. pg itself has only on and off. */
import { createPrivateKey } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { isIP } from "node:net";
import { delimiter, join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { checkCertificateName } from "./certificate-name";
import { badTarget, fileError, LiveError } from "../error";
import { TLS_VERSIONS, tlsVersionOf, type Keyword, type Variables } from "./options";
import { IS_WINDOWS, isSocket, type Address, type Target } from "./target";

export type Ssl = ConnectionOptions | false;

/** OpenSSL has one compiled in. These are of Debian, Red Hat, SUSE, and macOS, Alpine and the BSDs. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
/** OpenSSL reads only the files of a folder that `openssl rehash` has named. */
const HASHED_CERTIFICATE = /^[\da-f]{8}\.\d+$/;
const HASHED_CRL = /^[\da-f]{8}\.r\d+$/;

/** The ways to connect, in the order to try them. Files are read only for a way that is tried. */
export function* sslAttempts(target: Target, address: Address): Generator<Ssl> {
  const { sslmode } = target;
  const isPlainOnly = sslmode === "disable" || isSocket(address);
  if (isPlainOnly || sslmode === "allow") yield false;
  if (isPlainOnly) return;
  yield sslOptions(target, address);
  if (sslmode === "prefer") yield false;
}

function sslOptions(target: Target, { host }: Address): ConnectionOptions {
  const { sslmode, parameters } = target;
  const minVersion = tlsVersionOf(parameters.ssl_min_protocol_version ?? "TLSv1.2")!;
  const maxVersion = tlsVersionOf(parameters.ssl_max_protocol_version ?? "TLSv1.3")!;
  if (TLS_VERSIONS.indexOf(minVersion) > TLS_VERSIONS.indexOf(maxVersion))
    throw badTarget(`ssl_max_protocol_version is below ssl_min_protocol_version, which is ${minVersion}`);
  return {
    ...trust(target),
    ...clientCertificate(target),
    minVersion,
    maxVersion,
    servername: parameters.sslsni === "0" || isIP(host) ? undefined : host,
    checkServerIdentity: (_, certificate) =>
      sslmode === "verify-full" ? checkCertificateName(host, certificate) : undefined,
  };
}

/** In any mode, a root certificate that is there is used. */
function trust(target: Target): ConnectionOptions {
  const { sslmode, parameters, folder, env } = target;
  if (parameters.sslrootcert === "system")
    return { ca: systemRoots(env), crl: revocationLists(target), rejectUnauthorized: true };
  const path = pathOf(target, "sslrootcert", "root.crt");
  if (path)
    return { ca: read("sslrootcert", path), crl: revocationLists(target, "root.crl"), rejectUnauthorized: true };
  if (!sslmode.startsWith("verify")) return { rejectUnauthorized: false };
  throw badTarget(
    `sslmode=${sslmode} needs a root certificate: give sslrootcert a file or "system", or put one in ${join(folder, "root.crt")}`,
  );
}

/** Undefined, which leaves Node its own list, where the system keeps none in files. */
function systemRoots({ SSL_CERT_FILE, SSL_CERT_DIR }: Variables): Buffer[] | undefined {
  const bundle = SSL_CERT_FILE ?? SYSTEM_BUNDLES.find((path) => existsSync(path));
  if (bundle === undefined && SSL_CERT_DIR === undefined) return undefined;
  const folders = (SSL_CERT_DIR ?? "/etc/ssl/certs").split(delimiter).filter((path) => existsSync(path));
  return [bundle ?? [], ...folders.map((folder) => filesIn(folder, HASHED_CERTIFICATE))]
    .flat()
    .filter((path) => existsSync(path))
    .map((path) => read("sslrootcert", path));
}

function revocationLists(target: Target, usualName?: string): string[] {
  const { sslcrldir } = target.parameters;
  const file = pathOf(target, "sslcrl", sslcrldir === undefined ? usualName : undefined);
  const paths = [file ?? [], sslcrldir === undefined ? [] : filesIn(sslcrldir, HASHED_CRL)].flat();
  // Node reads only the first list of a text.
  const lists = paths.flatMap(
    (path) => String(read("sslcrl", path)).match(/-+BEGIN X509 CRL[^]*?END X509 CRL-+/g) ?? [],
  );
  const source = file ?? sslcrldir;
  if (source !== undefined && lists.length === 0)
    throw new LiveError("file", `${source} holds no certificate revocation list`);
  return lists;
}

function clientCertificate(target: Target): ConnectionOptions {
  const { parameters, folder } = target;
  const path = parameters.sslcertmode === "disable" ? undefined : pathOf(target, "sslcert", "postgresql.crt");
  if (path === undefined) return {};
  const key = privateKey(parameters.sslkey ?? join(folder, "postgresql.key"), parameters.sslpassword);
  return { cert: read("sslcert", path), key };
}

function privateKey(path: string, passphrase = ""): string {
  const key = read("sslkey", path);
  const { uid, mode } = statSync(path);
  // A key that root owns may be shared with a group.
  if (!IS_WINDOWS && (mode & (uid === 0 ? 0o037 : 0o077)) !== 0)
    throw new LiveError("file", `the sslkey ${path} is refused because others may read it (chmod 600)`);
  try {
    const format = key.includes("-----BEGIN") ? "pem" : "der";
    return String(
      createPrivateKey({ key, format, type: "pkcs8", passphrase }).export({ format: "pem", type: "pkcs8" }),
    );
  } catch {
    if (!key.includes("ENCRYPTED")) throw new LiveError("file", `the sslkey ${path} is not a private key`);
    throw new LiveError("sslpassword-needed", `the sslkey ${path} needs ${passphrase ? "another" : "a"} passphrase`);
  }
}

/** A file that is named must exist, unlike in libpq, where a wrong path turns its check off. */
function pathOf({ parameters, folder }: Target, keyword: Keyword, usualName?: string): string | undefined {
  const usual = usualName && join(folder, usualName);
  return parameters[keyword] ?? (usual && existsSync(usual) ? usual : undefined);
}

function read(keyword: Keyword, path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw fileError(`read the ${keyword} ${path}`, error);
  }
}

function filesIn(folder: string, pattern: RegExp): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
  } catch (error) {
    throw fileError(`read the folder ${folder}`, error);
  }
}
