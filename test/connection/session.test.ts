import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { withSession } from "../../src/connection/session";
import { useServer } from "./helpers";
import { freePort, hasPostgres } from "./server.mjs";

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
