export type Failure =
  /** Ask the user for one, and call again. */
  | "password-needed"
  | "wrong-password"
  /** Likewise, for the key of the client's certificate. */
  | "sslpassword-needed"
  /** The URL, variables or service file make no sense. */
  | "bad-target"
  | "unreachable"
  | "dropped"
  | "timeout"
  | "cancelled"
  /** The server answered with an error. */
  | "rejected"
  /** A file on this machine cannot be used. */
  | "file";

/** Anything that can go wrong outside Scanlens. The message is for the user, and never holds a password. */
export class LiveError extends Error {
  constructor(
    readonly kind: Failure,
    message: string,
    /** Of the server's error, if it sent one. */
    readonly sqlState?: string,
  ) {
    super(message);
  }
}

export function cancelled(): LiveError {
  return new LiveError("cancelled", "cancelled");
}

export function badTarget(message: string): LiveError {
  return new LiveError("bad-target", message);
}

const REASONS: Partial<Record<string, string>> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
};

/** `action` is such as "write a.sql". */
export function fileError(action: string, error: unknown): LiveError {
  if (error instanceof LiveError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new LiveError("file", `cannot ${action}: ${REASONS[code] ?? message}`);
}
