/** What differs between servers. The model asks these descriptions, and never tests a version. */

export interface Server {
  readonly label: string;
  /** A backward scan returns the TIDs of one posting list in ascending order. */
  readonly postingListsAscendBackward: boolean;
  /** The autovacuum launcher, the slot sync worker and the auxiliary processes: each has a share of the pins. */
  readonly systemProcesses: number;
}

export const SERVER_NAMES = ["18"] as const;

export type ServerName = (typeof SERVER_NAMES)[number];

export const SERVERS: Readonly<Record<ServerName, Server>> = {
  "18": { label: "PostgreSQL 18", postingListsAscendBackward: true, systemProcesses: 40 },
};
