import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Backend } from "../../src/engine/backend";
import { runClients } from "../../src/engine/clients";
import { RelationFile } from "../../src/engine/relation-file";
import { withSetting } from "../../src/settings/settings";
import { COLD, IO_METHODS, range, serverWith } from "./rig";

const BLOCKS = 2000;
const table = (blocks = 1e6, residency = COLD) => new RelationFile("heap", blocks, residency);

/** A client that takes the blocks from a read stream, one for each step. */
function scanning(heap, blocks, { kind = "sequential", pageUs = 1, changes = {} } = {}) {
  return (server) => {
    const settings = Object.entries(changes).reduce((all, each) => withSetting(all, ...each), server.settings);
    const backend = new Backend(server, settings);
    let next = 0;
    const stream = backend.beginReading(heap, () => blocks[next++], kind, backend.prefetchStats());
    const step = () => {
      const hasBlock = stream.next() !== undefined;
      if (hasBlock) backend.spend(pageUs);
      else stream.end();
      return hasBlock;
    };
    return { backend, step, nextRead: () => stream.nextRead };
  };
}

/** A client that reads each block itself, as an index scan does. */
function fetching(heap, blocks) {
  return (server) => {
    const backend = new Backend(server);
    let next = 0;
    const step = () => {
      backend.release(backend.readBuffer(heap, blocks[next++]));
      return next < blocks.length;
    };
    return { backend, step };
  };
}

/** Runs the clients at once on a new server, and returns the counters and time of each. */
function together(settings, ...starts) {
  const { server } = serverWith({ "scanlens.cpus": 8, ...settings });
  const clients = starts.map((start) => start(server));
  runClients(server, clients);
  return clients.map(({ backend }) => ({ ...backend.counters, timeUs: backend.nowUs }));
}

const sum = (runs, name) => runs.reduce((total, run) => total + run[name], 0);

describe.each(IO_METHODS)("two backends under io_method = %s", (io_method) => {
  test.each(["18", "19"])(
    "that scan one table on %s read each block once, and neither outruns the device",
    (version) => {
      const settings = { io_method, "scanlens.device": "ebs-gp3", "scanlens.server": version };
      const [alone] = together(settings, scanning(table(BLOCKS), range(BLOCKS)));
      const heap = table(BLOCKS);
      const both = together(settings, scanning(heap, range(BLOCKS)), scanning(heap, range(BLOCKS)));
      expect([sum(both, "heapReads"), sum(both, "heapHits")]).toEqual([BLOCKS, BLOCKS]);
      expect(both[0].heapHits).toBe(both[1].heapReads);
      expect(sum(both, "deviceBytes")).toBe(alone.deviceBytes);
      for (const { timeUs, deviceWaitUs, handoffUs } of both) {
        expect(timeUs / alone.timeUs).toBeCloseTo(1, 1);
        expect(deviceWaitUs + handoffUs).toBeGreaterThan(0.8 * timeUs);
      }
    },
  );

  test.each([
    ["a stream's read", (heap) => scanning(heap, [7])],
    ["a synchronous read", (heap) => fetching(heap, [7])],
  ])("wait for %s that the other began, and count a hit", (_, first) => {
    const heap = table();
    const [reader, waiter] = together({ io_method, "scanlens.read_latency": "5ms" }, first(heap), fetching(heap, [7]));
    expect(reader).toMatchObject({ heapReads: 1, heapHits: 0, deviceRequests: 1 });
    expect(waiter).toMatchObject({ heapReads: 0, heapHits: 1, deviceRequests: 0, ioTimeUs: 0 });
    expect(waiter.deviceWaitUs).toBeGreaterThan(5000);
    expect(waiter.timeUs / reader.timeUs).toBeCloseTo(1, 1);
  });

  test("that scan different parts of a table each get half of a device that is at its cap", () => {
    const settings = { io_method, "scanlens.device": "ebs-gp3", io_workers: 32 };
    const part = (heap, first) => scanning(heap, range(BLOCKS, first, 100), { kind: "bitmap" });
    const [alone] = together(settings, part(table(), 0));
    const heap = table();
    for (const { timeUs, heapHits } of together(settings, part(heap, 0), part(heap, 500_000))) {
      expect(heapHits).toBe(0);
      expect(timeUs / alone.timeUs).toBeCloseTo(2, 1);
    }
  });

  test("do not slow each other on a device that has room for both", () => {
    const settings = { io_method, "scanlens.device": "ebs-io2" };
    const changes = { effective_io_concurrency: "1" };
    const part = (heap, first) => scanning(heap, range(BLOCKS, first, 100), { kind: "bitmap", changes });
    const [alone] = together(settings, part(table(), 0));
    const heap = table();
    for (const { timeUs } of together(settings, part(heap, 0), part(heap, 500_000)))
      expect(timeUs / alone.timeUs).toBeCloseTo(1, 1);
  });

  test("keep their own pace when one waits for a disk and the other finds its blocks in the page cache", () => {
    const settings = { io_method, "scanlens.device": "hdd" };
    const changes = { effective_io_concurrency: "1" };
    const cached = { ...COLD, inPageCache: () => true };
    const quick = () => scanning(table(1e6, cached), range(BLOCKS, 0, 100), { kind: "bitmap", changes });
    const [alone] = together(settings, quick());
    const [, beside] = together(
      settings,
      scanning(table(), range(50, 0, 10_000), { kind: "bitmap", changes }),
      quick(),
    );
    expect(beside.timeUs / alone.timeUs).toBeCloseTo(1, 1);
  });

  test("or more, with any mix of work, keep every invariant", () => {
    const blocks = fc.tuple(
      fc.integer({ min: 1, max: 200 }),
      fc.integer({ min: 300, max: 400 }),
      fc.constantFrom(1, -1, 3, 0),
    );
    const clients = fc.array(fc.tuple(fc.constantFrom("sequential", "bitmap", "fetch"), blocks), {
      minLength: 2,
      maxLength: 5,
    });
    const settings = fc.record({
      shared_buffers: fc.constantFrom(32, 16384),
      io_workers: fc.constantFrom(1, 3),
      io_max_concurrency: fc.constantFrom(-1, 1),
      "scanlens.server": fc.constantFrom("18", "19"),
      "scanlens.cpus": fc.constantFrom(1, 2, 8),
      "scanlens.read_ahead_kb": fc.constantFrom(0, 128),
    });
    const holds = fc.property(settings, clients, (changes, mix) => {
      const heap = table(1000);
      const starts = mix.map(([kind, list]) =>
        kind === "fetch" ? fetching(heap, range(...list)) : scanning(heap, range(...list), { kind }),
      );
      const runs = together({ ...changes, io_method }, ...starts);
      expect(runs.map((run) => run.heapHits + run.heapReads)).toEqual(mix.map(([, [count]]) => count));
      expect(runs.flatMap(Object.values).every((value) => value >= 0 && value < Infinity)).toBe(true);
    });
    fc.assert(holds, { seed: 10, numRuns: 100 });
  });
});

test("two backends queue for the same I/O workers", () => {
  const settings = { io_workers: 1, "scanlens.device": "ebs-io2" };
  const part = (heap, first) => scanning(heap, range(BLOCKS, first, 100), { kind: "bitmap" });
  const [alone] = together(settings, part(table(), 0));
  const heap = table();
  for (const { timeUs } of together(settings, part(heap, 0), part(heap, 500_000)))
    expect(timeUs / alone.timeUs).toBeCloseTo(2, 1);
});

test.each([
  [4, 1],
  [2, 2],
  [1, 4],
])("four busy backends on %i cores take %i times as long as one", (cpus, slowdown) => {
  const busy = (server) =>
    scanning(table(BLOCKS, { ...COLD, inSharedBuffers: () => true }), range(BLOCKS), { pageUs: 10 })(server);
  const [alone] = together({ "scanlens.cpus": cpus }, busy);
  for (const { timeUs } of together({ "scanlens.cpus": cpus }, busy, busy, busy, busy))
    expect(timeUs / alone.timeUs).toBeCloseTo(slowdown, 1);
});
