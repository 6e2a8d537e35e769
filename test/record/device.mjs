// The block device under a folder, as Linux shows it. On a file system with none, its figures are missing.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const SECTOR_BYTES = 512;

export function deviceOf(folder) {
  const home = `/sys/dev/block/${execFileSync("stat", ["--format=%Hd:%Ld", folder], { encoding: "utf8" }).trim()}`;
  const numbersIn = (file) =>
    existsSync(`${home}/${file}`) ? readFileSync(`${home}/${file}`, "utf8").trim().split(/\s+/).map(Number) : [];
  return {
    // A partition's queue is its disk's.
    readAheadKb: numbersIn("queue/read_ahead_kb")[0] ?? numbersIn("../queue/read_ahead_kb")[0],
    counters() {
      const [requests = NaN, , sectors = NaN] = numbersIn("stat");
      return { requests, bytes: sectors * SECTOR_BYTES };
    },
  };
}

/** Needs no root. Dirty pages would stay, so they are written first. */
export function evictFromPageCache(files) {
  execFileSync("sync", files);
  for (const file of files) execFileSync("dd", [`if=${file}`, "iflag=nocache", "count=0", "status=none"]);
}
