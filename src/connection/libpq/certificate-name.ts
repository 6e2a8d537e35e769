/** Whether a certificate is for a host, by the rules of fe-secure-common.c. Node's differ for IP addresses. */
import { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import type { PeerCertificate } from "node:tls";

export function checkCertificateName(host: string, certificate: PeerCertificate): Error | undefined {
  // Node escapes a comma within a name.
  const entries = certificate.subjectaltname?.split(", ") ?? [];
  const ofType = (prefix: string): string[] =>
    entries.filter((entry) => entry.startsWith(prefix)).map((entry) => entry.slice(prefix.length));
  const [dnsNames, addresses] = [ofType("DNS:"), ofType("IP Address:")];
  // The Common Name counts only where no alternative name is of the host's type.
  const commonNames = (isIP(host) ? addresses : dnsNames).length > 0 ? [] : [certificate.subject.CN ?? []].flat();
  const names = [...dnsNames, ...commonNames.slice(0, 1)];
  if (names.some((name) => matches(name.toLowerCase(), host.toLowerCase()))) return undefined;
  if (isIP(host) && new X509Certificate(certificate.raw).checkIP(host.replace(/%.*/, ""))) return undefined;
  const message = `its certificate, for ${[...names, ...addresses].join(", ") || "no name"}, does not match "${host}"`;
  return Object.assign(new Error(message), { code: "ERR_TLS_CERT_ALTNAME_INVALID" });
}

/** A wildcard stands for the first label alone. */
function matches(name: string, host: string): boolean {
  return name === host || (/^\*\../.test(name) && name === host.replace(/^[^.]+/, "*"));
}
