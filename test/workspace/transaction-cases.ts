// Scripts, and what a server is left with after each.
export const TABLE = "CREATE TABLE t (a int, b int);";

const DEFAULT = 4096;

/** With work_mem in kB. */
export const SETTING_CASES = [
  ["BEGIN; SET LOCAL work_mem = 100", 100],
  ["BEGIN; SET LOCAL work_mem = 100; COMMIT", DEFAULT],
  ["SET LOCAL work_mem = 100", DEFAULT],
  ["START TRANSACTION; SET work_mem = 100; END", 100],
  ["BEGIN; SET work_mem = 100; ABORT", DEFAULT],
  ["BEGIN; SET work_mem = 100; SET LOCAL work_mem = 200; COMMIT", 100],
  ["BEGIN; SET LOCAL work_mem = 200; SET work_mem = 100", 100],
  ["SET work_mem = 100; BEGIN; SET LOCAL work_mem TO DEFAULT", DEFAULT],
  ["SET work_mem = 100; BEGIN; RESET ALL; ROLLBACK", 100],
  ["SET work_mem = 100; DISCARD ALL", DEFAULT],
  ["BEGIN; SET LOCAL work_mem = 100; SAVEPOINT s; SET LOCAL work_mem = 200; ROLLBACK TO s", 100],
  ["BEGIN; SAVEPOINT s; SET LOCAL work_mem = 200; RELEASE s", 200],
  ["BEGIN; COMMIT AND CHAIN; SET work_mem = 100; ROLLBACK", DEFAULT],
  ["BEGIN; SET work_mem = 100; BEGIN; ROLLBACK", DEFAULT],
  ["SELECT set_config('work_mem', '100', false)", 100],
  ["BEGIN; SELECT set_config('work_mem', '100', true); COMMIT", DEFAULT],
  ["DO $$ BEGIN SET work_mem = 100; END $$", 100],
];

const block = (body) => `DO $$ BEGIN ${body} END $$`;
const [I, J] = ["CREATE INDEX i ON t (a);", "CREATE INDEX j ON t (b);"];

/** With the indexes of t. */
export const CATALOG_CASES = [
  [`BEGIN; ${I} ROLLBACK`, []],
  [`BEGIN; ${I} COMMIT; ROLLBACK`, ["i"]],
  [`${I} BEGIN; DROP TABLE t; ROLLBACK`, ["i"]],
  [`BEGIN; ${I} SAVEPOINT s; ${J} ROLLBACK TO s; COMMIT`, ["i"]],
  [`BEGIN; SAVEPOINT s; ${I} ROLLBACK TO s; ${J} ROLLBACK TO s; COMMIT`, []],
  [`BEGIN; ${block(I)}; ROLLBACK`, []],
  [block(I + J), ["i", "j"]],
  [block("EXECUTE 'CREATE INDEX i ON t (a)';"), ["i"]],
  [block(`IF to_regclass('i') IS NULL THEN ${I} ELSE ${J} END IF;`), ["i"]],
  [block(`IF to_regclass('public.t') IS NULL THEN ${I} ELSIF true THEN ${J} END IF;`), ["j"]],
  [block(`IF EXISTS (SELECT FROM pg_tables WHERE tablename = 'old') THEN ${I} END IF;`), []],
  [block(`IF EXISTS (SELECT FROM pg_class WHERE relname = 't') THEN RETURN; END IF; ${I}`), []],
  [
    block(`IF EXISTS (SELECT FROM information_schema.columns WHERE table_name = 't' AND column_name = 'c')
      THEN ${I} ELSE ${J} END IF;`),
    ["j"],
  ],
  [
    I +
      block(`IF NOT EXISTS (SELECT FROM pg_class WHERE relname = 't' AND relkind = 'r')
      THEN CREATE TABLE t (a int); END IF;`),
    ["i"],
  ],
  [I + block(`${J} ${I} EXCEPTION WHEN duplicate_table THEN NULL;`), ["i"]],
  [I + block(`BEGIN ${I} EXCEPTION WHEN duplicate_table THEN ${J} END;`), ["i", "j"]],
  [
    block("ALTER TABLE t ADD CONSTRAINT k UNIQUE (a); EXCEPTION WHEN duplicate_table THEN NULL;").concat(";").repeat(2),
    ["k"],
  ],
  [block(`${I} RAISE NOTICE 'made';`), ["i"]],
  [block(`${I} RAISE EXCEPTION 'no';`), []],
];
