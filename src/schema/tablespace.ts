/** A tablespace's options override the settings of the same names for its relations, as in spccache.c. */

export const TABLESPACE_OPTIONS = ["random_page_cost", "seq_page_cost", "effective_io_concurrency"] as const;

export type TablespaceOptions = Partial<Record<(typeof TABLESPACE_OPTIONS)[number], number>>;

/** The options that hold for one table and its indexes. */
export interface Tablespaces {
  heap: TablespaceOptions;
  /** By name. */
  indexes: Record<string, TablespaceOptions>;
  /** Those of the database's own tablespace, where a new index goes. */
  database: TablespaceOptions;
}

/** A table, as far as its tablespace goes. */
export interface Placed {
  tablespaces?: Tablespaces;
}

/** The settings that apply to reading the table's heap. */
export function forHeap<Settings extends TablespaceOptions>(settings: Settings, { tablespaces }: Placed): Settings {
  return tablespaces ? { ...settings, ...tablespaces.heap } : settings;
}

/** The settings that apply to reading one of its indexes. */
export function forIndex<Settings extends TablespaceOptions>(
  settings: Settings,
  { tablespaces }: Placed,
  { name }: { name: string },
): Settings {
  return tablespaces ? { ...settings, ...(tablespaces.indexes[name] ?? tablespaces.database) } : settings;
}

/** Undefined if the table and its indexes override nothing. */
export function describeTablespaces(table: string, { heap, indexes }: Tablespaces): string | undefined {
  const overrides = [[table, heap] as const, ...Object.entries(indexes)].flatMap(([name, options]) => {
    const listed = Object.entries(options).map(([option, value]) => `${option} = ${value}`);
    return listed.length > 0 ? `${listed.join(", ")} for ${name}` : [];
  });
  return overrides.length > 0 ? `Tablespace options override the settings: ${overrides.join("; ")}.` : undefined;
}
