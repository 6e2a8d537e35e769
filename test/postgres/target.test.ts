import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeTarget, withoutPassword } from "../../src/postgres";
import { parseConninfo } from "../../src/postgres/conninfo";
import { passwordFor, resolveTarget } from "../../src/postgres/target";
import { useFolder } from "./helpers";

// Nothing here connects.
const HOME = useFolder();
const env = { HOME, PGSYSCONFDIR: HOME, PGHOST: "variable.invalid", PGUSER: "bob" };
writeFileSync(join(HOME, ".pg_service.conf"), "[a]\nhost=a.invalid\n# port=1\nport=7\n\n[b]\r\ndbname=from_b\r\n");

test.for([
  ["", "bob@variable.invalid:5432/bob"],
  ["shop", "bob@variable.invalid:5432/shop"],
  ["postgres://al%40ice:pw@db.invalid:6/a+b%20c", "al@ice@db.invalid:6/a+b c"],
  ["postgresql://[::1]:6,two.invalid/d", "bob@[::1]:6,two.invalid:5432/d"],
  ["postgresql:///d?host=/nowhere&port=9&user=eve", "eve@/nowhere:9/d"],
  ["postgresql://%2Fnowhere/d", "bob@/nowhere:5432/d"],
  ["postgresql://u:p@ss?#@db.invalid/d", "u@db.invalid:5432/d"],
  ["host = db.invalid dbname='it\\'s mine' port=6", "bob@db.invalid:6/it's mine"],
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
  ["gssencmode=require", "not supported"],
])("%j is refused without being repeated", ([target, message]) => {
  expect(() => resolveTarget({ target, env })).toThrow(message);
  expect(() => resolveTarget({ target, env })).not.toThrow("hunter2");
});

test("any password can be taken out of a URL, and the rest names the same server", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), fc.string({ minLength: 1 }), (password, database) => {
      const url = `postgresql://u:${encodeURIComponent(password)}@a.invalid,b.invalid/${encodeURIComponent(database)}?sslmode=require`;
      const parted = withoutPassword(url);
      expect(parted.password).toBe(password);
      expect(parseConninfo(parted.target)).toEqual({
        user: "u",
        host: "a.invalid,b.invalid",
        dbname: database,
        sslmode: "require",
      });
    }),
    { seed: 1 },
  );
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
