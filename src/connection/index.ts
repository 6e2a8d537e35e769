/** All that touches a real server or device. It runs no analysis, so a front end's main thread may import it. */
export { LiveError, type Failure } from "./error";
export { importSnapshot, type ImportOptions, type Imported } from "./import/snapshot";
export { importStatements } from "./import/statements";
export { measureOnServer, VolatileError } from "./measure";
export { PROBE_FILE_BYTES, probeDevice, type ProbeOptions } from "./calibrate/probe";
export { FIO_JOB, checkProfilePath, profileText, saveProfile } from "./calibrate/profile-file";
export { DEFAULT_TIMEOUT_MS, type SessionOptions } from "./session";
export { describeTarget, type Connection, type Secrets } from "./libpq/target";
export type { Progress, Task } from "./task";
