/**
 * Changes to the pages of one heap or index, as MarkBufferDirty() and XLogRegisterBuffer() see them. A statement is taken to
 * start just after a checkpoint, so every page is clean, and its first change puts an image of it in the WAL.
 */
import type { Changes } from "../engine/postgres/wal";
import type { RelationFile } from "../engine/relation-file";
import type { FillingCaches } from "../sampling/filling";
import type { ScanContext } from "./scan";

/** What one relation has had written. */
export interface Written {
  name: string;
  kind: "table" | "index" | "TOAST" | "catalog";
  /** Row by row, which a long statement does only for a sample, and all at once. */
  byRow: { dirtied: number; walBytes: number };
  inBulk: { dirtied: number; walBytes: number };
}

export interface WriteContext extends ScanContext {
  readonly filling: FillingCaches;
  readonly written: Written[];
}

export class PageWriter {
  private readonly tally: Written;
  private readonly changed = new Set<number>();
  private readonly wasChanged: (block: number) => boolean;
  private blocks: number;

  constructor(
    private readonly context: WriteContext,
    readonly file: RelationFile,
    named: Pick<Written, "name" | "kind">,
    private readonly isLogged: boolean,
  ) {
    this.tally = { ...named, byRow: { dirtied: 0, walBytes: 0 }, inBulk: { dirtied: 0, walBytes: 0 } };
    this.wasChanged = context.filling.watchChanges();
    this.blocks = file.blocks;
    context.written.push(this.tally);
  }

  /** A page that this statement has added is still in shared buffers. */
  read(block: number): void {
    const { backend, host } = this.context;
    if (block < this.file.blocks) backend.release(backend.readBuffer(this.file, block));
    else backend.countHit(this.file);
    backend.spend(this.file.kind === "index" ? host.indexPageUs : host.heapPageUs);
  }

  /** Changes a page that is in use to `usedBytes`. Without `recordBytes` it is part of another page's record. */
  change(block: number, recordBytes: number, usedBytes: number, how: "byRow" | "inBulk" = "byRow"): void {
    const isFirst = block < this.file.blocks && !this.changed.has(block) && !this.wasChanged(block);
    const images = Number(isFirst && this.context.settings.full_page_writes);
    this.changed.add(block);
    this.count(
      {
        dirtied: Number(isFirst),
        records: Number(recordBytes > 0),
        recordBytes,
        images,
        imageBytes: images * usedBytes,
      },
      how,
    );
  }

  /** Adds a page, and returns its block. It needs no image. */
  extend(): number {
    this.count({ dirtied: 1, extended: 1 }, "byRow");
    return this.blocks++;
  }

  count(changes: Changes, how: "byRow" | "inBulk" = "inBulk"): void {
    const { dirtied = 0, extended, written } = changes;
    this.tally[how].dirtied += dirtied;
    this.tally[how].walBytes += this.context.backend.change(this.isLogged ? changes : { dirtied, extended, written });
  }
}

/** How many of some pages are hit by so many visits at random. */
export function pagesHit(pages: number, visits: number): number {
  return pages * (1 - Math.exp(-visits / Math.max(1, pages)));
}
