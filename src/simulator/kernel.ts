/**
 * Linux's read path (mm/filemap.c, mm/fadvise.c in 6.18): buffered reads, direct reads and WILLNEED advice.
 * Omitted: the file system's own reads, and fragmented files.
 */
import { BLOCK_BYTES, type DeviceProfile } from "../settings/profile";
import { isNeon, usesDirectIo } from "../settings/settings";
import { Device } from "./device";
import type { Machine } from "./machine";
import { ABSENT, PageCache, type Marker, type Page } from "./page-cache";
import { exactly, Readahead, type ReadaheadLimits, type Window } from "./readahead";
import { segmentOf, type RelationFile } from "./relation-file";

/** Neighbouring blocks within one segment. */
export interface BlockRange {
  readonly file: RelationFile;
  readonly block: number;
  readonly blocks: number;
}

/** One process's descriptors, by file and segment. */
export type OpenFiles = Map<RelationFile, Readahead[]>;

export interface Issued {
  /** The CPU time that the caller spends before it can sleep. */
  readonly cpuUs: number;
  readonly dataAtUs: number;
  /** Set if the read has only got part of the way. The caller goes on with it once that data has arrived. */
  readonly resume?: (atUs: number) => Issued;
}

export class Kernel {
  readonly direct: boolean;
  readonly takesAdvice: boolean;
  readonly device: Device;
  private readonly cache: PageCache;
  /** Neon has no page cache, but keeps the answers to prefetch requests until they are read. */
  private readonly answers = new Map<RelationFile, Map<number, number>>();
  private readonly limits: ReadaheadLimits;
  /** The time within the call in progress, which moves on with the CPU that it takes. */
  private nowUs = 0;
  private lastMarked?: { file: RelationFile; window: Window; marker: Marker };

  constructor(
    private readonly machine: Machine,
    private readonly profile: DeviceProfile,
  ) {
    const { settings } = machine;
    this.direct = usesDirectIo(settings) || !profile.pageCache;
    this.takesAdvice = !this.direct || isNeon(settings);
    this.device = new Device(machine, profile);
    this.cache = new PageCache(settings["scanlens.page_cache"]);
    // A window must not push out the one before it, which is still being read.
    const roomBlocks = Math.floor(this.cache.capacityBlocks / 4);
    const readAheadBlocks = Math.floor((settings["scanlens.read_ahead_kb"] * 1024) / BLOCK_BYTES);
    this.limits = {
      readAheadBlocks: Math.min(readAheadBlocks, roomBlocks),
      maxRequestBlocks: Math.min(this.device.maxRequestBlocks, roomBlocks),
    };
  }

  /** Starts whatever the read needs. The caller then waits for the data, and pays `copyUs`. */
  read(openFiles: OpenFiles, range: BlockRange, atUs: number): Issued {
    return this.direct ? this.readDirect(range, atUs) : this.readBuffered(this.open(openFiles, range), range, atUs);
  }

  /** The backend's time in the kernel. With direct I/O none of it is the page cache's. */
  spend(timeUs: number): void {
    if (this.direct) this.machine.clock.spendCpu(timeUs);
    else this.machine.clock.spendOnPageCache(timeUs);
  }

  copyUs(blocks: number): number {
    const { host } = this.machine;
    return blocks * (this.direct ? host.directBlockUs : host.copyBlockUs);
  }

  /** Fetches exactly the absent blocks, with no marker, so it starts no read-ahead. Returns the CPU time. */
  advise({ file, block, blocks }: BlockRange, atUs: number): number {
    this.nowUs = atUs;
    const most = Math.max(this.limits.readAheadBlocks, this.limits.maxRequestBlocks);
    if (this.direct) this.requestAhead({ file, block, blocks });
    else this.fetchAbsent(file, exactly(block, blocks), block + Math.min(blocks, most), block);
    return this.nowUs - atUs;
  }

  /**
   * For a scan that leaves out the blocks up to `to`. Read-ahead that is in its stride would have kept it to the segment's
   * end, whereas a scan with holes may take thousands of blocks to find it again. So its next window moves along.
   */
  skip(file: RelationFile, from: number, to: number): void {
    if (this.lastMarked?.file !== file || segmentOf(from) !== segmentOf(to)) return;
    const { window, marker } = this.lastMarked;
    if (!marker.set || marker.block + window.markerBlocks <= from) return;
    const start = to - (to % Math.ceil(window.folioBlocks));
    this.nowUs = this.machine.clock.nowUs;
    this.fetchWindow(this.open(new Map(), { file, block: to, blocks: 1 }), { ...window, start }, start);
  }

  private requestAhead({ file, block: start, blocks }: BlockRange): void {
    if (!this.answers.has(file)) this.answers.set(file, new Map());
    const answers = this.answers.get(file)!;
    for (let block = start; block < start + blocks; block++)
      if (!answers.has(block)) answers.set(block, this.submit(file, block, 1));
  }

  private readDirect({ file, block, blocks }: BlockRange, atUs: number): Issued {
    const { maxRequestBlocks } = this.device;
    const answers = this.answers.get(file);
    this.nowUs = atUs;
    let dataAtUs = atUs;
    for (let done = 0; done < blocks; done += maxRequestBlocks) {
      const answerAtUs = answers?.get(block + done);
      answers?.delete(block + done);
      dataAtUs = Math.max(
        dataAtUs,
        answerAtUs ?? this.submit(file, block + done, Math.min(maxRequestBlocks, blocks - done)),
      );
    }
    this.machine.counters.fromDevice += blocks;
    return { cpuUs: this.nowUs - atUs, dataAtUs };
  }

  /** filemap_read sleeps on each page in turn, so a miss or a marker behind a page in flight is not yet seen. */
  private readBuffered(readahead: Readahead, { file, block: start, blocks }: BlockRange, atUs: number): Issued {
    const end = start + blocks;
    this.nowUs = atUs;
    let dataAtUs = atUs;
    for (let block = start; block < end; block++) {
      const found = this.cache.find(file, block);
      if (dataAtUs > this.nowUs && (found === ABSENT || this.cache.markers[found]?.set)) {
        const rest = { file, block, blocks: end - block };
        return { cpuUs: this.nowUs - atUs, dataAtUs, resume: (laterUs) => this.readBuffered(readahead, rest, laterUs) };
      }
      const page = found === ABSENT ? this.fault(readahead, block, end) : found;
      const marker = this.cache.markers[page];
      dataAtUs = Math.max(dataAtUs, this.cache.readyAtUs[page]!);
      this.countSource(page);
      if (marker?.set) this.passMarker(readahead, marker, end);
    }
    readahead.nextBlock = end;
    return { cpuUs: this.nowUs - atUs, dataAtUs };
  }

  private fault(readahead: Readahead, block: number, end: number): Page {
    this.fetchWindow(readahead, readahead.onMiss(block, end - block), end);
    const page = this.cache.find(readahead.file, block);
    if (page === ABSENT) throw new Error(`block ${block} is beyond the end of its file`);
    return page;
  }

  private passMarker(readahead: Readahead, marker: Marker, end: number): void {
    marker.set = false;
    const window = readahead.onMarker(marker.block, end - marker.block);
    if (window) this.fetchWindow(readahead, window, end);
  }

  private fetchWindow({ file, endBlock }: Readahead, window: Window, demandEnd: number): void {
    const end = Math.min(window.start + window.size, endBlock);
    const marker = { block: window.start + window.size - window.asyncSize, set: true };
    // Only a folio that this window allocates gets the marker.
    const markedBlocks = this.absentRun(file, marker.block, Math.min(window.markerBlocks, end - marker.block));
    this.fetchAbsent(file, window, end, demandEnd);
    if (markedBlocks > 0) this.lastMarked = { file, window, marker };
    for (let offset = 0; offset < markedBlocks; offset++) {
      const page = this.cache.find(file, marker.block + offset);
      if (page !== ABSENT) this.cache.markers[page] = marker;
    }
  }

  /** One request for each run of absent blocks. Those before `demandEnd` are what the caller asked for. */
  private fetchAbsent(file: RelationFile, { start, folioBlocks }: Window, end: number, demandEnd: number): void {
    for (let block = start; block < end;) {
      const blocks = this.absentRun(file, block, Math.min(end - block, this.device.maxRequestBlocks));
      if (blocks === 0) {
        block++;
        continue;
      }
      this.nowUs += Math.ceil(blocks / folioBlocks) * this.machine.host.allocateFolioUs;
      const readyAtUs = this.submit(file, block, blocks);
      for (const runEnd = block + blocks; block < runEnd; block++) {
        this.cache.insert(file, block, readyAtUs, block < demandEnd ? "demand" : "readAhead");
      }
    }
  }

  private absentRun(file: RelationFile, block: number, most: number): number {
    let blocks = 0;
    while (blocks < most && !this.cache.has(file, block + blocks)) blocks++;
    return blocks;
  }

  private submit(file: RelationFile, block: number, blocks: number): number {
    const dataAtUs = this.device.submit(file, block, blocks, this.nowUs);
    this.nowUs += this.profile.submitUs;
    return dataAtUs;
  }

  private countSource(page: Page): void {
    const { counters } = this.machine;
    const { origins } = this.cache;
    if (origins[page] === "demand") counters.fromDevice += 1;
    else if (origins[page] === "readAhead") counters.fromReadAhead += 1;
    else counters.fromPageCache += 1;
    origins[page] = "cache";
  }

  private open(openFiles: OpenFiles, { file, block }: BlockRange): Readahead {
    let segments = openFiles.get(file);
    if (!segments) openFiles.set(file, (segments = []));
    const segment = segmentOf(block);
    return (segments[segment] ??= new Readahead(this.cache, this.limits, file, segment));
  }
}
