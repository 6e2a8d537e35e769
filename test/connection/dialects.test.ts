/** What the editor makes of a typed connection. Nothing here connects. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseConninfo } from "../../src/connection/libpq/conninfo";
import { partSecrets } from "../../src/connection/libpq/dialects";
import { LiveError } from "../../src/connection/error";
import { mayHoldSecret } from "../../src/connection/libpq/options";

const PLAIN = "host=h dbname=db user=u";

test.for([
  ["postgresql://u:hunter2@h/db", PLAIN],
  ["POSTGRES://u:hunter2@h/db", PLAIN],
  ["postgresql+asyncpg://u:hunter2@h/db", PLAIN],
  ["postgresql://h/db?user=u&Password=hunter2", PLAIN],
  ["postgresql://u@h/db?%70assword=hunter2", PLAIN],
  ["'postgresql://u:hunter2@h/db'", PLAIN],
  ['export DATABASE_URL="postgresql://u:hunter2@h/db"', PLAIN],
  ["host=h dbname=db user=u PASSWORD=hunter2", PLAIN],
  ["Host=h Dbname=db User=u Password = 'hunter2'", PLAIN],
  ["host=h,dbname=db,user=u,password=hunter2", PLAIN],
  ["host=h, database=db, user=u, password=hunter2", PLAIN],
  ["psql postgresql://u:hunter2@h/db", PLAIN],
  ["$ psql 'postgresql://u:hunter2@h/db?sslmode=require'", `${PLAIN} sslmode=require`],
  ['/usr/bin/psql "host=h user=u password=hunter2 dbname=db"', PLAIN],
  ["PGPASSWORD=hunter2 psql -h h -U u db", PLAIN],
  [
    "PGPASSWORD='hunter2' PGSSLMODE=require psql --host=h -p5 \\ -W db u",
    "host=h port=5 dbname=db user=u sslmode=require",
  ],
  ["Host=h;Password=hunter2", "host=h"],
  ["password=hunter2;host=h", "host=h"],
  ["Server=h; Database=db; User Id=u; Pwd=hunter2; Pooling=true;", PLAIN],
  ['Host=a:1,b:2;Password="hunter2";SSL Mode=VerifyCA', "host=a,b port=1,2 sslmode=verify-ca"],
  ["jdbc:postgresql://h/db?user=u&password=hunter2", PLAIN],
  [
    "jdbc:postgresql://h?password=hunter2&ssl=true&ApplicationName=a+b",
    "host=h application_name='a b' sslmode=verify-full",
  ],
  ["jdbc:postgresql://h?sslMode=require&ssl=true&password=hunter2", "host=h sslmode=require"],
])("%j is saved as %j", ([typed, target]) => {
  expect(partSecrets(typed)).toEqual({ target, secrets: { password: "hunter2" } });
});

test("the key's passphrase is a secret too, and a connection may have none", () => {
  expect(partSecrets("host=h SSLPassword=hunter2")).toEqual({ target: "host=h", secrets: { sslpassword: "hunter2" } });
  expect(partSecrets("service=prod")).toEqual({ target: "service=prod", secrets: {} });
  expect(partSecrets("shop")).toEqual({ target: "dbname=shop", secrets: {} });
  expect(partSecrets(" ")).toEqual({ target: "", secrets: {} });
});

test.for([
  ["host=h passwd=hunter2", 'did you mean "password"?'],
  ["host=h user=u,password=hunter2", "user seems to hold a password"],
  ["host=h application_name=a;Password=hunter2", "application_name seems to hold a password"],
  ["host=a,b,port=1,password=hunter2", "needs quotes"],
  ["Host=h;Password=my;hunter2", "needs quotes"],
  ["Host=h;Password=my;hunter2=x", "it is not shown"],
  ["Host=h;Password=hunter2;Search Path=a", "it is not shown"],
  ["Host=h;Search Path=a;Password=hunter2", 'unknown connection option "Search Path"'],
  ["jdbc:postgresql://h/db;password=hunter2", "dbname seems to hold a password"],
  ["postgresql://h/db?user=u;password=hunter2", "user seems to hold a password"],
  ["psql postgresql://u:hunter2@h/db -c 'SELECT 1'", "only the options"],
  ["psql 'postgresql://u:hunter2@h/db", "not closed"],
  ["pgcli postgresql://u:hunter2@h/db", "must be a URL"],
  ["h:5432:db:u:hunter2", "must be a URL"],
  ['{"host": "h", "password": "hunter2"}', "must be a URL"],
  ["host=h oauth_client_secret=hunter2", "not supported"],
])("%j is refused without being repeated, and is known to hold a secret", ([typed, message]) => {
  expect(() => partSecrets(typed)).toThrow(message);
  expect(() => partSecrets(typed)).not.toThrow("hunter2");
  expect(mayHoldSecret(typed)).toBe(true);
});

test("any password that is quoted properly comes out whole, and the rest names the same server", () => {
  const inShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const spellings = [
    (password) => `postgresql://u:${encodeURIComponent(password)}@h/db`,
    (password) => `jdbc:postgresql://h/db?${new URLSearchParams({ password, user: "u" })}`,
    (password) => `password='${password.replace(/['\\]/g, "\\$&")}' ${PLAIN}`,
    (password) => `Host=h;Password="${password.replaceAll('"', '""')}";Database=db;Username=u`,
    (password) => `PGPASSWORD=${inShell(password)} psql -h h db u`,
  ];
  const property = fc.property(fc.string({ minLength: 1 }), fc.constantFrom(...spellings), (password, spell) => {
    const { target, secrets } = partSecrets(spell(password));
    expect([parseConninfo(target), secrets]).toEqual([{ host: "h", dbname: "db", user: "u" }, { password }]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("whatever joins a password to the other options, it is neither saved nor repeated", () => {
  const option = fc.constantFrom(
    "host=h",
    "Host=h",
    "user=u",
    "dbname=d",
    "port=1",
    "options=x",
    "psql",
    "postgres://h/d",
  );
  const key = fc.constantFrom("password", "Password", "PWD", "sslpassword", "PGPASSWORD");
  const joint = fc.constantFrom(" ", ",", ";", ", ", "; ", "&", "?", "\n", "/", "'", '"', ":");
  const joined = fc.array(fc.tuple(option, joint), { maxLength: 3 });
  const property = fc.property(joined, key, joined, (before, name, after) => {
    const typed = [...before.flat(), `${name}=hunter2`, ...after.flat().reverse()].join("");
    let shown;
    try {
      shown = partSecrets(typed).target;
    } catch (error) {
      if (!(error instanceof LiveError)) throw error;
      shown = error.message;
    }
    expect(shown).not.toContain("hunter2");
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
