/** Drives a Backend with explicit block lists, and records what reaches the kernel and the device. */
import { onTestFinished, vi } from "vitest";
import { resolveDevice } from "../../src/settings/device";
import { settingsFrom } from "../../src/settings/settings";
import { Backend, type Residency } from "../../src/engine/backend";
import { RelationFile } from "../../src/engine/relation-file";
import { Server } from "../../src/engine/server";
import { Device } from "../../src/engine/device/device";
import { Kernel } from "../../src/engine/linux/kernel";

export const IO_METHODS = ["sync", "worker", "io_uring"];

export const COLD: Residency = { inSharedBuffers: () => false, inPageCache: () => false };
export const IN_PAGE_CACHE: Residency = { ...COLD, inPageCache: () => true };

export function range(count: number, first = 0, step = 1) {
  return Array.from({ length: count }, (_, index) => first + index * step);
}

export function serverWith(changes: Record<string, string | number> = {}) {
  const settings = settingsFrom(Object.entries(changes).map(([name, value]) => [name, String(value)]));
  const device = resolveDevice(settings, () => "");
  return { server: new Server(settings, device), device };
}

export function rig(changes = {}, { blocks = 1_000_000, residency = COLD } = {}) {
  const { server, device } = serverWith(changes);
  return { device, ...connect(server, new RelationFile("heap", blocks, residency)) };
}

export function connect(server: Server, heap: RelationFile) {
  const backend = new Backend(server);
  const stats = backend.prefetchStats();

  function stream(list: number[], kind = "bitmap") {
    let next = 0;
    return backend.beginReading(heap, () => list[next++], kind, stats);
  }

  /** Returns the blocks that the stream handed out. */
  function scan(list: number[], kind = "bitmap", pageUs = 1) {
    const reader = stream(list, kind);
    const handedOut = [];
    for (let block; (block = reader.next()) !== undefined; backend.spend(pageUs)) handedOut.push(block);
    reader.end();
    return handedOut;
  }

  function fetch(list: number[]) {
    for (const block of list) backend.release(backend.readBuffer(heap, block));
  }

  return { server, backend, counters: backend.counters, host: server.host, heap, stats, stream, scan, fetch };
}

/** Each list holds [first block, blocks], in order. */
export function record() {
  const reads = vi.spyOn(Kernel.prototype, "read");
  const advice = vi.spyOn(Kernel.prototype, "advise");
  const requests = vi.spyOn(Device.prototype, "submit");
  onTestFinished(() => void vi.restoreAllMocks());
  return {
    reads: () => reads.mock.calls.map(([, { block, blocks }]) => [block, blocks]),
    advice: () => advice.mock.calls.map(([{ block, blocks }]) => [block, blocks]),
    requests: () => requests.mock.calls.map(([, , block, blocks]) => [block, blocks]),
  };
}

export function sizes(ranges: number[][]) {
  return ranges.map(([, blocks]) => blocks);
}
