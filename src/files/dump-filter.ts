/** Passes a dump's lines on, but few of its rows. Memory then follows the schema, not the data. */
import { endOfData, RowSample } from "../sql/text/copy-data";
import { beyondLimit, MAX_FILE_BYTES, MAX_LITERAL_INSERTS } from "../sql/limits";

const NEWLINE = 0x0a;
const BACKSLASH = 0x5c;
const CAPITAL_C = 0x43;
const CAPITAL_I = 0x49;
/** As pg_dump writes it. In this format a row is one line. */
const COPY = /^COPY .* FROM stdin;\r?\n$/;
/** A row of pg_dump --inserts, if it is on one line. The group names the table and its columns. */
const INSERT = /^INSERT INTO ([^']*?) VALUES \((?:[^';$:@?%]|'[^']*'|::)*\)(?: ON CONFLICT DO NOTHING)?;\r?\n$/;
/** The pattern would run out of stack on a very long row. */
const MAX_INSERT_BYTES = 2 ** 16;
const END = /^\\\.\r?\n?$/;
const END_BYTES = 4;

export class DumpFilter {
  private readonly kept: Buffer[] = [];
  private keptBytes = 0;
  /** The start of a line whose end has yet to come. */
  private unfinished: Buffer[] = [];
  private unfinishedBytes = 0;
  private line = 0;
  /** They stand for INSERTs that were left out, and keep the numbers of the lines below. */
  private blankLines = 0;
  private inserts = { target: "", count: 0 };
  private copy?: { line: number; sample: RowSample<Buffer> };

  /** The caller may then use the chunk again. */
  write(chunk: Buffer): void {
    const [first, last] = [chunk.indexOf(NEWLINE) + 1, chunk.lastIndexOf(NEWLINE) + 1];
    if (last > 0) {
      this.readLines(Buffer.concat([...this.unfinished, chunk.subarray(0, first)]));
      this.readLines(chunk.subarray(first, last));
      [this.unfinished, this.unfinishedBytes] = [[], 0];
    }
    this.unfinished.push(Buffer.from(chunk.subarray(last)));
    this.unfinishedBytes += chunk.length - last;
    if (this.keptBytes + this.unfinishedBytes > MAX_FILE_BYTES) throw new Error(beyondLimit("file", MAX_FILE_BYTES));
  }

  end(): Buffer {
    this.readLines(Buffer.concat(this.unfinished));
    this.abandonCopy();
    return Buffer.concat(this.kept);
  }

  private readLines(lines: Buffer): void {
    let sqlStart = 0;
    for (let start = 0, end; start < lines.length; start = end) {
      end = lines.indexOf(NEWLINE, start) + 1 || lines.length;
      this.line++;
      if (lines[start] === CAPITAL_C && COPY.test(lines.toString("latin1", start, end))) {
        this.abandonCopy();
        this.keep(lines.subarray(sqlStart, end));
        this.copy = { line: this.line, sample: new RowSample() };
      } else if (this.copy) this.readRow(this.copy.sample, lines, start, end);
      else if (lines[start] === CAPITAL_I && this.isSurplusInsert(lines.subarray(start, end))) {
        this.keep(lines.subarray(sqlStart, start));
        this.blankLines++;
      } else continue;
      sqlStart = end;
    }
    this.keep(lines.subarray(sqlStart));
  }

  /** One more than is followed is kept, so that the prediction says that the rest are not. */
  private isSurplusInsert(line: Buffer): boolean {
    const target = line.length <= MAX_INSERT_BYTES ? INSERT.exec(line.toString("latin1"))?.[1] : undefined;
    if (target === undefined) return false;
    if (target !== this.inserts.target) this.inserts = { target, count: 0 };
    return ++this.inserts.count > MAX_LITERAL_INSERTS + 1;
  }

  private readRow(sample: RowSample<Buffer>, lines: Buffer, start: number, end: number): void {
    if (lines[start] !== BACKSLASH || end - start > END_BYTES || !END.test(lines.toString("latin1", start, end)))
      return sample.add(end - start, () => Buffer.from(lines.subarray(start, end)));
    this.keep(Buffer.concat(sample.rows));
    this.keep(sample.rowsLeftOut > 0 ? Buffer.from(endOfData(sample.rowsLeftOut)) : lines.subarray(start, end));
    this.copy = undefined;
  }

  /** An application's COPY has no rows after it, so the lines were SQL. */
  private abandonCopy(): void {
    if (!this.copy) return;
    const { line, sample } = this.copy;
    if (sample.rowsLeftOut > 0) throw new Error(`the rows of the COPY in line ${line} are cut short: no \\. ends them`);
    this.keep(Buffer.concat(sample.rows));
    this.copy = undefined;
  }

  /** A copy, since the chunk will be overwritten. */
  private keep(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.kept.push(Buffer.alloc(this.blankLines, NEWLINE), Buffer.from(bytes));
    this.keptBytes += this.blankLines + bytes.length;
    this.blankLines = 0;
  }
}
