/**
 * Linux 6.18's read path: buffered reads (filemap_read() in mm/filemap.c), direct reads, and WILLNEED advice
 * (generic_fadvise() in mm/fadvise.c).
 * On Neon the page cache stands for the local file cache, which holds what was read or prefetched and reads nothing ahead.
 * Omitted: the file system's own reads, and fragmented files.
 */
import { BLOCK_BYTES, type DeviceProfile } from "../../settings/profile";
import { isNeon, usesDirectIo } from "../../settings/settings";
import { Device } from "../device/device";
import type { Machine, Process } from "../process";
import { ABSENT, PageCache, type Marker, type Page } from "./page-cache";
import { exactly, PAGE_BLOCKS, Readahead, type ReadaheadLimits, type Window } from "./readahead";
import { segmentOf, type RelationFile } from "../relation-file";

/** Consecutive blocks within one segment. */
export interface BlockRange {
  /** The backend that wants them. The work is counted for it, whichever process makes the system call. */
  readonly owner: Process;
  readonly file: RelationFile;
  readonly block: number;
  readonly blocks: number;
}

/** The read-ahead state of one process's file descriptors, by file and segment. */
export type OpenFiles = Map<RelationFile, Readahead[]>;

/** How far a read system call gets before it must sleep. */
export interface ReadProgress {
  /** The CPU time that the caller spends before it can sleep. */
  readonly cpuUs: number;
  readonly dataAtUs: number;
  /** Set if the read has only got part of the way. The caller goes on with it once that data has arrived. */
  readonly resume?: (atUs: number) => ReadProgress;
}

export class Kernel {
  readonly direct: boolean;
  readonly takesAdvice: boolean;
  readonly device: Device;
  private readonly cache: PageCache;
  readonly onNeon: boolean;
  private readonly limits: ReadaheadLimits;
  /** Whom the system call in progress is for, and the time within it, which moves on with the CPU that it takes. */
  private owner!: Process;
  private nowUs = 0;
  /** The latest read-ahead window that left a marker. */
  private lastMarked?: { file: RelationFile; window: Window; marker: Marker };

  constructor(
    private readonly machine: Machine,
    private readonly profile: DeviceProfile,
  ) {
    const { settings } = machine;
    this.onNeon = isNeon(settings);
    this.direct = !this.onNeon && (usesDirectIo(settings) || !profile.pageCache);
    this.takesAdvice = !this.direct;
    this.device = new Device(profile);
    this.cache = new PageCache(settings["scanlens.page_cache"]);
    // A window must not push out the one before it, which is still being read.
    const roomBlocks = Math.floor(this.cache.capacityBlocks / 4);
    const readAheadPages = Math.floor((settings["scanlens.read_ahead_kb"] * 1024) / (PAGE_BLOCKS * BLOCK_BYTES));
    const readAheadBlocks = readAheadPages && Math.max(1, Math.floor(readAheadPages * PAGE_BLOCKS));
    this.limits = {
      readAheadBlocks: Math.min(readAheadBlocks, roomBlocks),
      maxRequestBlocks: Math.min(this.device.maxRequestBlocks, roomBlocks),
    };
  }

  /** Starts whatever the read needs. The caller then waits for the data, and pays `copyUs`. */
  read(openFiles: OpenFiles, range: BlockRange, atUs: number): ReadProgress {
    return this.direct ? this.readDirect(range, atUs) : this.readBuffered(this.open(openFiles, range), range, atUs);
  }

  /** Counts a backend's time in the kernel. With direct I/O none of it is the page cache's. */
  spend(process: Process, timeUs: number): void {
    if (this.direct) process.spendCpu(timeUs);
    else process.spendOnPageCache(timeUs);
  }

  /** The CPU time to get blocks that have arrived into shared buffers. */
  copyUs(blocks: number): number {
    const { host } = this.machine;
    return blocks * (this.direct ? host.directBlockUs : host.copyBlockUs);
  }

  /** Fetches exactly the absent blocks, with no marker, so it starts no read-ahead. Returns the CPU time. */
  advise({ owner, file, block, blocks }: BlockRange, atUs: number): number {
    this.enter(owner, atUs);
    const most = this.onNeon ? blocks : Math.max(this.limits.readAheadBlocks, this.limits.maxRequestBlocks);
    this.fetchAbsent(file, exactly(block, blocks), block + Math.min(blocks, most), block);
    return this.nowUs - atUs;
  }

  /**
   * Moves read-ahead along with a sampled scan that skips to `to`. In the real scan it would have stayed active to the
   * segment's end. Without this, a scan that leaves out some blocks could take thousands of them to start it again.
   */
  skip(owner: Process, file: RelationFile, from: number, to: number): void {
    if (this.lastMarked?.file !== file || segmentOf(from) !== segmentOf(to)) return;
    const { window, marker } = this.lastMarked;
    if (!marker.set || marker.block + window.markerBlocks <= from) return;
    const start = to - (to % Math.ceil(window.folioBlocks));
    this.enter(owner, owner.nowUs);
    this.fetchWindow(this.open(new Map(), { owner, file, block: to, blocks: 1 }), { ...window, start }, start);
  }

  private enter(owner: Process, atUs: number): void {
    this.owner = owner;
    this.nowUs = atUs;
  }

  private readDirect({ owner, file, block, blocks }: BlockRange, atUs: number): ReadProgress {
    const { maxRequestBlocks } = this.device;
    this.enter(owner, atUs);
    let dataAtUs = atUs;
    for (let done = 0; done < blocks; done += maxRequestBlocks)
      dataAtUs = Math.max(dataAtUs, this.submit(file, block + done, Math.min(maxRequestBlocks, blocks - done)));
    owner.counters.fromDevice += blocks;
    return { cpuUs: this.nowUs - atUs, dataAtUs };
  }

  /** filemap_read sleeps on each page in turn, so a miss or a marker behind a page in flight is not yet seen. */
  private readBuffered(
    readahead: Readahead,
    { owner, file, block: start, blocks }: BlockRange,
    atUs: number,
  ): ReadProgress {
    const end = start + blocks;
    this.enter(owner, atUs);
    let dataAtUs = atUs;
    for (let block = start; block < end; block++) {
      const found = this.cache.find(file, block);
      if (dataAtUs > this.nowUs && (found === ABSENT || this.cache.markers[found]?.set)) {
        const rest = { owner, file, block, blocks: end - block };
        return { cpuUs: this.nowUs - atUs, dataAtUs, resume: (laterUs) => this.readBuffered(readahead, rest, laterUs) };
      }
      if (found === ABSENT && this.limits.readAheadBlocks === 0 && !this.onNeon)
        return this.readByPages(readahead, { owner, file, block, blocks: end - block }, atUs);
      const page = found === ABSENT ? this.fault(readahead, block, end) : found;
      const marker = this.cache.markers[page];
      dataAtUs = Math.max(dataAtUs, this.cache.readyAtUs[page]!);
      this.countSource(page);
      if (marker?.set) this.passMarker(readahead, marker, end);
    }
    readahead.nextBlock = end;
    return { cpuUs: this.nowUs - atUs, dataAtUs };
  }

  /**
   * With read-ahead off, page_cache_sync_ra fetches one 4 kB page, however much was asked for. So a block takes two
   * requests, and the second starts when the first has ended.
   */
  private readByPages(readahead: Readahead, range: BlockRange, atUs: number): ReadProgress {
    const { owner, file, block } = range;
    const fetchPage = (start: number): number => {
      this.nowUs += this.machine.host.allocateFolioUs;
      return this.submit(file, start, PAGE_BLOCKS);
    };
    const dataAtUs = fetchPage(block);
    const resume = (laterUs: number): ReadProgress => {
      this.enter(owner, laterUs);
      if (!this.cache.has(file, block)) this.cache.insert(file, block, fetchPage(block + PAGE_BLOCKS), "demand");
      const cpuUs = this.nowUs - laterUs;
      const rest = this.readBuffered(readahead, range, this.nowUs);
      return { ...rest, cpuUs: cpuUs + rest.cpuUs };
    };
    return { cpuUs: this.nowUs - atUs, dataAtUs, resume };
  }

  /** A miss in the page cache. */
  private fault(readahead: Readahead, block: number, end: number): Page {
    this.fetchWindow(readahead, this.onNeon ? exactly(block, end - block) : readahead.onMiss(block, end - block), end);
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
    const dataAtUs = this.device.submit(this.owner, file, block, blocks, this.nowUs);
    this.nowUs += this.profile.submitUs;
    return dataAtUs;
  }

  private countSource(page: Page): void {
    const { counters } = this.owner;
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
