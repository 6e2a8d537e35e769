export type Failure =
  /** Ask the user for one, and call again. */
  | "password-needed"
  | "wrong-password"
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
  ) {
    super(message);
  }
}

export function cancelled(): LiveError {
  return new LiveError("cancelled", "cancelled");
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
