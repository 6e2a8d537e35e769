import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { withSession } from "../../src/postgres/session";
import { useFolder, useServer } from "./helpers";
import { freePort, hasPostgres } from "./server.mjs";

const folder = useFolder();

function certificate(name) {
  const [key, crt] = ["key", "crt"].map((kind) => join(folder, `${name}.${kind}`));
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=db.invalid -addext subjectAltName=DNS:db.invalid";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", crt], { stdio: "pipe" });
  return { "server.key": readFileSync(key), "server.crt": readFileSync(crt) };
}

describe.runIf(hasPostgres())("a session", () => {
  const server = useServer({}, "CREATE ROLE alice LOGIN PASSWORD 'hunter2'; CREATE TABLE t (a int)");
  const run = (sql, options = {}) => withSession({ env: server.env, ...options }, (session) => session.rows(sql));
  const sleepers = () => server.psql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");

  test("says when it needs a password, and when that is wrong", async () => {
    const target = server.url("postgres", "alice");
    await expect(run("SELECT", { target })).rejects.toMatchObject({ kind: "password-needed" });
    await expect(run("SELECT", { target, password: "hunter3" })).rejects.toMatchObject({
      kind: "wrong-password",
      message: `127.0.0.1:${server.port} rejected the password for user "alice"`,
    });
    expect(await run("SELECT user", { target, password: "hunter2" })).toEqual([{ user: "alice" }]);
  });

  test("names an unknown database", async () => {
    await expect(run("SELECT", { target: "nowhere" })).rejects.toThrow('database "nowhere" does not exist');
  });

  test("tries each host in turn", async () => {
    const closed = await freePort();
    await expect(run("SELECT", { target: `port=${closed}` })).rejects.toMatchObject({
      kind: "unreachable",
      message: expect.stringContaining(`127.0.0.1:${closed}: the connection was refused`),
    });
    expect(await run("SELECT", { target: `postgresql://127.0.0.1:${closed},127.0.0.1:${server.port}` })).toHaveLength(
      1,
    );
    await expect(run("SELECT", { target: "target_session_attrs=standby" })).rejects.toThrow("does not suit");
  });

  test("gives up on a server that never answers, or at once if cancelled", async () => {
    const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
    onTestFinished(() => void silent.close());
    await once(silent, "listening");
    const target = `port=${silent.address().port}`;
    await expect(run("SELECT", { target: `${target} connect_timeout=1` })).rejects.toThrow("no answer within 1 s");
    await expect(run("SELECT", { target, signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
      kind: "cancelled",
    });
  });

  test("is read-only, and takes one statement at a time", async () => {
    await expect(run("INSERT INTO t VALUES (1)")).rejects.toThrow("read-only transaction");
    await expect(run("COMMIT; INSERT INTO t VALUES (1)")).rejects.toThrow("multiple commands");
    expect(server.psql("SELECT count(*) FROM t")).toBe("0");
  });

  test("times a statement out", async () => {
    await expect(run("SELECT pg_sleep(600)", { timeoutMs: 200 })).rejects.toMatchObject({
      kind: "timeout",
      message: expect.stringContaining("200 ms"),
    });
  });

  test.for([
    ["cancelled", (controller) => controller.abort()],
    [
      "dropped",
      () => server.psql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"),
    ],
  ])("leaves nothing running when it is %s", async ([kind, interrupt]) => {
    const controller = new AbortController();
    const outcome = run("SELECT pg_sleep(600)", { signal: controller.signal, timeoutMs: 600_000 }).catch(
      (error) => error,
    );
    await expect.poll(sleepers, { timeout: 60_000 }).toBe("1");
    interrupt(controller);
    expect(await outcome).toMatchObject({ kind });
    await expect.poll(sleepers, { timeout: 60_000 }).toBe("0");
  });

  test("does without SSL only where the mode allows", async () => {
    await expect(run("SELECT", { target: "sslmode=require" })).rejects.toThrow("does not offer SSL");
    await expect(run("SELECT", { target: "user=alice password=hunter2 channel_binding=require" })).rejects.toThrow(
      "channel_binding",
    );
    await expect(run("SELECT", { target: "channel_binding=require" })).rejects.toThrow("channel_binding");
  });
});

describe.runIf(hasPostgres())("with SSL", () => {
  const hba =
    "host all postgres 127.0.0.1/32 trust\nhostssl all alice 127.0.0.1/32 scram-sha-256\nhostnossl all bob 127.0.0.1/32 trust";
  const server = useServer(
    () => ({
      settings: { ssl: "on" },
      files: { ...certificate("stranger"), ...certificate("own"), "pg_hba.conf": hba },
    }),
    "CREATE ROLE alice LOGIN PASSWORD 'hunter2'; CREATE ROLE bob LOGIN",
  );
  const usesSsl = (target) =>
    withSession({ env: server.env, target: target.replace("FOLDER", folder) }, async (session) => {
      return (await session.rows("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))[0].ssl;
    });

  test.for([
    ["", true],
    ["user=bob", false],
    ["sslmode=disable", false],
    ["sslmode=allow", false],
    ["sslmode=allow user=alice password=hunter2", true],
    ["sslmode=require user=alice password=hunter2 channel_binding=require", true],
    ["sslmode=require sslnegotiation=direct", true],
    ["sslmode=verify-ca sslrootcert=FOLDER/own.crt", true],
    ["sslmode=verify-full sslrootcert=FOLDER/own.crt host=db.invalid hostaddr=127.0.0.1", true],
  ])("%j connects", async ([target, ssl]) => expect(await usesSsl(target)).toBe(ssl));

  test.for([
    ["sslmode=verify-ca", "needs a root certificate"],
    ["sslmode=verify-ca sslrootcert=FOLDER/none.crt", "cannot read the sslrootcert"],
    ["sslmode=require sslrootcert=FOLDER/stranger.crt", "self-signed certificate"],
    ["sslrootcert=system", "self-signed certificate"],
    ["sslmode=verify-full sslrootcert=FOLDER/own.crt", "does not match"],
    ["sslmode=disable user=alice", "no pg_hba.conf entry"],
  ])("%j does not", ([target, message]) => expect(usesSsl(target)).rejects.toThrow(message));
});
