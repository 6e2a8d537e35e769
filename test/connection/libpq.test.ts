/** Each connection string is given to Scanlens and to psql, and both must end up in the same place. */
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withSession } from "../../src/connection/session";
import { useFolder, useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const folder = useFolder();
const openssl = (words) => execFileSync("openssl", words.split(" "), { cwd: folder, stdio: "pipe" });
const read = (name) => readFileSync(join(folder, name));

function certificate(name, commonName, alternatives, issuer = "-CA ca.crt -CAkey ca.key") {
  const names = alternatives && `-addext subjectAltName=${alternatives}`;
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${commonName}`;
  openssl([request, names, issuer, `-keyout ${name}.key -out ${name}.crt`].filter(Boolean).join(" "));
  chmodSync(join(folder, `${name}.key`), 0o600);
  return { "server.key": read(`${name}.key`), "server.crt": read(`${name}.crt`) };
}

function certificates() {
  for (const name of ["ca", "stranger"]) certificate(name, name, "", "");
  const own = certificate("own", "cn.invalid", "DNS:db.invalid,DNS:*.wild.invalid,IP:127.0.0.1,IP:::1");
  certificate("carol", "carol");
  openssl("pkey -in carol.key -aes256 -passout pass:sesame -out locked.key");
  openssl("pkcs8 -topk8 -nocrypt -in carol.key -outform DER -out der.key");
  copyFileSync(join(folder, "carol.key"), join(folder, "exposed.key"));
  chmodSync(join(folder, "exposed.key"), 0o644);

  writeFileSync(join(folder, "index"), "");
  writeFileSync(
    join(folder, "ca.cnf"),
    "[ca]\ndefault_ca=d\n[d]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=9",
  );
  const authority = (name, words) => openssl(`ca -config ca.cnf -cert ${name}.crt -keyfile ${name}.key ${words}`);
  for (const name of ["ca", "stranger"]) authority(name, `-gencrl -out ${name}.crl`);
  authority("ca", "-revoke own.crt");
  mkdirSync(join(folder, "hashed"));
  authority("ca", "-gencrl -out hashed/revoked.crl");
  copyFileSync(join(folder, "ca.crt"), join(folder, "hashed/ca.crt"));
  openssl("rehash hashed");
  writeFileSync(join(folder, "two.crl"), Buffer.concat([read("stranger.crl"), read("ca.crl")]));
  return { ...own, "ca.crt": read("ca.crt") };
}

const HBA = [
  "host all postgres 127.0.0.1/32 trust",
  "hostssl all alice 127.0.0.1/32 scram-sha-256",
  "hostnossl all bob 127.0.0.1/32 trust",
  "hostssl all carol 127.0.0.1/32 cert",
  "host all dave 127.0.0.1/32 password",
  "host all erin 127.0.0.1/32 md5",
  "host all frank 127.0.0.1/32 gss",
].join("\n");
const ROLES = `CREATE ROLE alice LOGIN PASSWORD 'pw'; CREATE ROLE bob LOGIN; CREATE ROLE carol LOGIN;
  CREATE ROLE dave LOGIN PASSWORD 'pw'; SET password_encryption = md5; CREATE ROLE erin LOGIN PASSWORD 'pw'`;
const WHERE_AM_I = `SELECT concat_ws(' ', current_setting('cluster_name'), coalesce(version, 'plain'), client_dn,
  nullif(current_setting('TimeZone'), 'UTC')) AS place FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;

describe.runIf(hasPostgres())("as in libpq", () => {
  const primary = useServer(
    () => ({
      settings: { cluster_name: "primary", ssl: "on", ssl_ca_file: "ca.crt" },
      files: { ...certificates(), "pg_hba.conf": HBA },
    }),
    ROLES,
  );
  // Its certificate has an IP address as its Common Name, and it stops at TLS 1.2.
  const standby = useServer(() => ({
    settings: { cluster_name: "standby", ssl: "on", ssl_max_protocol_version: "TLSv1.2" },
    files: { ...certificate("other", "127.0.0.1", "DNS:db.invalid"), "standby.signal": "" },
  }));
  const plain = useServer({ settings: { cluster_name: "plain" } });
  const closed = useServer({ settings: { hot_standby: "off" }, files: { "standby.signal": "" }, accepts: false });

  /** Words in capitals before the string are variables. */
  function connection(text) {
    const ports = { primary, standby, plain, closed };
    const filled = text.replaceAll("~", folder).replace(/<(\w+)>/g, (_, name) => ports[name].port);
    const variables = /^([A-Z_]+=\S* ?)*/.exec(filled)[0];
    const pairs = Array.from(variables.matchAll(/(\w+)=(\S*)/g), (match) => match.slice(1));
    const env = { ...primary.env, PGPASSWORD: "pw", PGGSSENCMODE: "disable", ...Object.fromEntries(pairs) };
    return { target: filled.slice(variables.length), env };
  }
  const ours = (text) => withSession(connection(text), async (session) => (await session.rows(WHERE_AM_I))[0].place);
  function psql(text) {
    const { target, env } = connection(text);
    const words = ["-XAtw", ...(target ? ["-d", target] : []), "-c", WHERE_AM_I];
    const { status, stdout } = spawnSync(primary.program("psql"), words, { env, encoding: "utf8" });
    return status === 0 ? stdout.trim() : "refused";
  }

  const TWO = "host=127.0.0.1,127.0.0.1";
  const VERIFY = "sslmode=verify-full sslrootcert=~/ca.crt";
  const CAROL = "user=carol sslcert=~/carol.crt";

  test.for([
    ["", "primary TLSv1.3"],
    ["user=bob", "primary plain"],
    ["sslmode=disable", "primary plain"],
    ["sslmode=allow", "primary plain"],
    ["sslmode=allow user=alice", "primary TLSv1.3"],
    ["sslrootcert=~/stranger.crt", "primary plain"],
    ["sslmode=require sslnegotiation=direct", "primary TLSv1.3"],
    ["PGSSLMODE=disable requiressl=1", "primary TLSv1.3"],
    ["PGSSLMODE=disable PGREQUIRESSL=1", "primary plain"],
    ["port=<plain> sslmode=require requiressl=0", "plain plain"],
    ["PGSSLMODE=disable postgresql://?ssl=true", "primary TLSv1.3"],
    ["ssl_max_protocol_version=tlsv1.2", "primary TLSv1.2"],
    ["port=<standby> ssl_min_protocol_version=TLSv1.3", "standby plain"],
    ["sslmode=verify-ca sslrootcert=~/ca.crt host=x.invalid hostaddr=127.0.0.1", "primary TLSv1.3"],
    [VERIFY, "primary TLSv1.3"],
    [`${VERIFY} port=<standby>`, "standby TLSv1.2"],
    [`${VERIFY} host=DB.invalid hostaddr=127.0.0.1`, "primary TLSv1.3"],
    [`${VERIFY} host=a.wild.invalid hostaddr=127.0.0.1`, "primary TLSv1.3"],
    [`${VERIFY} host=0::1 hostaddr=127.0.0.1`, "primary TLSv1.3"],
    [`${VERIFY} sslcrl=~/two.crl`, "primary TLSv1.3"],
    ["SSL_CERT_FILE=~/ca.crt sslrootcert=system", "primary TLSv1.3"],
    ["SSL_CERT_DIR=~/hashed sslrootcert=system", "primary TLSv1.3"],
    [`${CAROL} sslkey=~/carol.key sslcertmode=require`, "primary TLSv1.3 /CN=carol"],
    [`${CAROL} sslkey=~/locked.key sslpassword=sesame`, "primary TLSv1.3 /CN=carol"],
    [`${CAROL} sslkey=~/der.key`, "primary TLSv1.3 /CN=carol"],
    ["sslcert=~/carol.crt sslkey=~/carol.key sslcertmode=disable", "primary TLSv1.3"],
    ["user=alice channel_binding=require require_auth=scram-sha-256", "primary TLSv1.3"],
    ["user=alice channel_binding=disable require_auth=!none,!md5", "primary TLSv1.3"],
    ["user=dave require_auth=password,md5", "primary TLSv1.3"],
    ["user=erin require_auth=md5", "primary TLSv1.3"],
    ["require_auth=none", "primary TLSv1.3"],
    ["require_auth=!password", "primary TLSv1.3"],
    ["PGREQUIREAUTH=md5 require_auth=''", "primary TLSv1.3"],
    [`${TWO} port=<primary>,<standby> target_session_attrs=prefer-standby`, "standby TLSv1.2"],
    [`${TWO} port=<plain>,<primary> target_session_attrs=prefer-standby`, "plain plain"],
    [`${TWO} port=<primary>,<standby> target_session_attrs=read-only`, "standby TLSv1.2"],
    [`${TWO} port=<standby>,<primary> target_session_attrs=read-write`, "primary TLSv1.3"],
    [`${TWO} port=<standby>,<primary> target_session_attrs=primary`, "primary TLSv1.3"],
    [`${TWO} port=<closed>,<primary>`, "primary TLSv1.3"],
    ["PGTZ=Asia/Tokyo", "primary TLSv1.3 Asia/Tokyo"],
    ["options=-cTimeZone=Asia/Tokyo client_encoding=auto keepalives=0 requirepeer=x", "primary TLSv1.3 Asia/Tokyo"],
  ])("%j reaches %s", async ([text, place]) => expect([await ours(text), psql(text)]).toEqual([place, place]));

  test.for([
    ["sslmod=require", 'unknown connection option "sslmod"'],
    ["postgresql://?sslMode=require", 'unknown connection option "sslMode"'],
    ["postgresql://?ssl=1", 'unknown connection option "ssl"'],
    ["sslmode=''", "sslmode must be"],
    ["PGSSLMODE=required", "PGSSLMODE must be"],
    ["port=<plain> requiressl=1", "does not offer SSL"],
    ["PGREQUIRESSL=1 port=<plain>", "does not offer SSL"],
    [`${TWO} port=<plain>,<primary> sslmode=require`, "does not offer SSL"],
    ["sslmode=disable user=alice", "no pg_hba.conf entry"],
    ["sslnegotiation=direct", "needs sslmode=require"],
    ["port=<standby> sslmode=require ssl_min_protocol_version=TLSv1.3", "protocol version"],
    ["ssl_min_protocol_version=1.3", "must be TLSv1"],
    ["ssl_max_protocol_version=TLSv1.1", "is below"],
    ["sslmode=verify-ca", "needs a root certificate"],
    ["sslmode=verify-ca sslrootcert=~/none.crt", "cannot read the sslrootcert"],
    ["sslmode=require sslrootcert=~/stranger.crt", "certificate"],
    ["sslrootcert=system", "certificate"],
    ["sslrootcert=system sslmode=require", "needs sslmode=verify-full"],
    [`${VERIFY} host=cn.invalid hostaddr=127.0.0.1`, "does not match"],
    [`${VERIFY} host=a.b.wild.invalid hostaddr=127.0.0.1`, "does not match"],
    [`${VERIFY} host=127.0.0.2 hostaddr=127.0.0.1`, "does not match"],
    [`${VERIFY} sslcrl=~/hashed/revoked.crl`, "revoked"],
    [`${VERIFY} sslcrldir=~/hashed`, "revoked"],
    [`${CAROL} sslkey=~/exposed.key`, "others may read it"],
    [`${CAROL} sslkey=~/locked.key sslpassword=wrong`, "needs another passphrase"],
    [`${CAROL} sslkey=~/carol.key sslcertmode=disable sslmode=require`, "requires a valid client certificate"],
    ["sslcertmode=require", "took no client certificate"],
    ["port=<standby> sslcert=~/carol.crt sslkey=~/carol.key sslcertmode=require", "took no client certificate"],
    ["channel_binding=required", "channel_binding must be"],
    ["channel_binding=require", "channel_binding is require"],
    ["PGCHANNELBINDING=require user=dave", "channel_binding is require"],
    ["user=dave require_auth=scram-sha-256", "asked for password authentication"],
    ["user=erin require_auth=!md5", "asked for md5 authentication"],
    ["user=alice require_auth=none", "asked for scram-sha-256 authentication"],
    ["require_auth=scram-sha-256", "asked for no authentication"],
    ["require_auth=md5,!none", "must negate all"],
    ["user=frank require_auth=!gss", "GSSAPI"],
    ["gssencmode=required", "gssencmode must be"],
    ["target_session_attrs=replica", "target_session_attrs must be"],
    ["target_session_attrs=standby", "does not suit"],
    ["port=<closed>", "the database system is"],
    [`${TWO} port=<plain>,<primary> user=bob`, "rejected the password"],
    ["connect_timeout=5s", "whole number"],
    ["hostaddr=localhost", "must be an IP address"],
    [`${TWO} hostaddr=127.0.0.1`, "do not match"],
    ["PGSERVICEFILE=~/none service=a", "cannot read the service file"],
  ])("%j is refused: %s", async ([text, message]) => {
    await expect(ours(text)).rejects.toThrow(message);
    expect(psql(text)).toBe("refused");
  });

  test.for(["sslrootcert=~/none.crt", "sslcert=~/none.crt", `${VERIFY} sslcrl=~/none.crl`])(
    "unlike in libpq, the missing file of %j is an error",
    async (text) => {
      await expect(ours(text)).rejects.toThrow("no such file");
      expect(psql(text)).toBe("primary TLSv1.3");
    },
  );

  test("load_balance_hosts=random reaches each host", async () => {
    const reached = new Set();
    for (let tries = 0; reached.size < 2 && tries < 60; tries++)
      reached.add(await ours(`${TWO} port=<plain>,<primary> load_balance_hosts=random`));
    expect(reached.size).toBe(2);
  });
});
