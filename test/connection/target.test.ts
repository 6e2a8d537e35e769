import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeTarget } from "../../src/connection";
import { passwordFor } from "../../src/connection/libpq/password";
import { resolveTarget } from "../../src/connection/libpq/target";
import { useFolder } from "./helpers";

// Nothing here connects.
const HOME = useFolder();
const env = { HOME, PGSYSCONFDIR: HOME, PGHOST: "variable.invalid", PGUSER: "bob" };
writeFileSync(
  join(HOME, ".pg_service.conf"),
  "[a]\nhost=a.invalid\n# port=1\nport=7\n\n[b]\r\ndbname=from_b\r\ndbname=second\n[typo]\nsslmod=require\n[nested]\nservice=a\n[ldap]\nldap://x\n",
);

test.for([
  ["", "bob@variable.invalid:5432/bob"],
  ["shop", "bob@variable.invalid:5432/shop"],
  ["postgres://al%40ice:pw@db.invalid:6/a+b%20c", "al@ice@db.invalid:6/a+b c"],
  ["postgresql://[::1]:6,two.invalid/d", "bob@[::1]:6,two.invalid:5432/d"],
  ["postgresql:///d?host=/nowhere&port=9&user=eve", "eve@/nowhere:9/d"],
  ["postgresql://%2Fnowhere/d", "bob@/nowhere:5432/d"],
  ["postgresql://u:p@ss?#@db.invalid/d", "u@db.invalid:5432/d"],
  ["host = db.invalid dbname='it\\'s mine' port=6", "bob@db.invalid:6/it's mine"],
  ["postgresql://db.invalid:6?user=me@x&password=p", "me@x@db.invalid:6/me@x"],
  ["postgresql://db.invalid?password=a@b", "bob@db.invalid:5432/bob"],
  ["hostaddr=127.0.0.1,::1 host=,", "bob@127.0.0.1:5432,[::1]:5432/bob"],
  ["service=a", "bob@a.invalid:7/bob"],
  ["service=a port=8", "bob@a.invalid:8/bob"],
  ["postgresql://?service=b", "bob@variable.invalid:5432/from_b"],
])("%j names %s", ([target, description]) => {
  expect(describeTarget({ target, env })).toBe(description);
});

test.for([
  ["postgresql://u:hunter2/x@db.invalid/d", "must be percent-encoded"],
  ["postgresql://u:123/hunter2@db.invalid/d", "must be percent-encoded"],
  ["postgresql://u:hunter2%@db.invalid/d", "%25"],
  ["mysql://u:hunter2@db.invalid/d", "must start with postgresql://"],
  ["u:hunter2@db.invalid/d", "must start with postgresql://"],
  ["password='hunter2", "key=value pairs"],
  ["password=my hunter2", "key=value pairs"],
  ["port=hunter2", "from 1 to 65535"],
  ["host=a,b,c port=1,2", "2 ports do not match 3 hosts"],
  ["sslmode=always", "sslmode must be"],
  ["service=c", 'service "c" is not defined'],
  ["service=typo", 'line 10: unknown connection option "sslmod"; did you mean "sslmode"?'],
  ["service=nested", "line 12: a service cannot name another"],
  ["service=ldap", "LDAP lookups are not supported"],
  ["sslMode=require", 'unknown connection option "sslMode"; did you mean "sslmode"?'],
  ["postgresql://u:hunter2@db.invalid/d?schema=public", 'unknown connection option "schema"'],
  ["password=my hunter2=x", "it is not shown"],
  ["postgresql://db.invalid/d?password=my&hunter2=x", "it is not shown"],
  ["Host=db.invalid;Password=hunter2", 'did you mean "host"?'],
  ["host=db.invalid,password=hunter2", "host must be a name"],
  ["dbname=d;password=hunter2", "dbname seems to hold a password"],
  ["psql postgresql://u:hunter2@db.invalid/d", "must start with postgresql://"],
  ["host=/nowhere requirepeer=postgres", "requirepeer is not supported"],
  ...["gssencmode=require", "replication=database", "min_protocol_version=3.2", "tcp_user_timeout=1000"]
    .concat("keepalives_count=3", "sslkeylogfile=f", "scram_client_key=hunter2", "oauth_client_secret=hunter2")
    .map((target) => [target, `${target.split("=")[0]} is not supported`]),
])("%j is refused without being repeated", ([target, message]) => {
  expect(() => resolveTarget({ target, env })).toThrow(message);
  expect(() => resolveTarget({ target, env })).not.toThrow("hunter2");
});

test("a password comes from the caller, the target, PGPASSWORD or a private .pgpass, in that order", () => {
  const passwordOf = (connection) => {
    const target = resolveTarget({ env, ...connection });
    return passwordFor(target, target.addresses[0]);
  };
  const file = join(HOME, ".pgpass");
  writeFileSync(file, "#*:*:*:*:comment\nother:*:*:*:wrong\nvariable.invalid:5432:*:bob:fi\\:le\n", { mode: 0o600 });
  const withVariable = { env: { ...env, PGPASSWORD: "variable" } };
  expect(passwordOf({ ...withVariable, target: "password=target", password: "caller" })).toBe("caller");
  expect(passwordOf({ ...withVariable, target: "password=target" })).toBe("target");
  expect(passwordOf(withVariable)).toBe("variable");
  expect(passwordOf({})).toBe("fi:le");
  chmodSync(file, 0o644);
  expect(() => passwordOf({})).toThrow(/needs a password for user "bob"; .* others may read it/);
});

test.for([
  ["*:*:*:*:pw", "pw"],
  ["*:*:*:bob:pw:ignored", "pw"],
  ["*:*:*:bob:a\\\\:b", "a\\"],
  ["\\*:*:*:*:star\n*:05432:*:*:zero\n*:*:*:*:last", "last"],
])("the .pgpass %j gives %j", ([text, password]) => {
  const passfile = join(HOME, "other.pgpass");
  writeFileSync(passfile, text, { mode: 0o600 });
  const target = resolveTarget({ env: { ...env, PGPASSFILE: passfile } });
  expect(passwordFor(target, target.addresses[0])).toBe(password);
});
