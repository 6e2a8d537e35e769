/** Finds the password for a server, like passwordFromFile() in fe-connect.c. */
import { readFileSync, statSync } from "node:fs";
import { LiveError } from "../error";
import { describeAddress, IS_WINDOWS, SOCKET_FOLDERS, type Address, type Target } from "./target";

/** Throws if there is none. */
export function passwordFor({ parameters, user, database }: Target, address: Address): string {
  if (parameters.password) return parameters.password;
  const file = parameters.passfile!;
  const text = readIfThere(file);
  const isExposed = text !== undefined && !IS_WINDOWS && (statSync(file).mode & 0o077) !== 0;
  const hosts = SOCKET_FOLDERS.includes(address.host) ? [address.host, "localhost"] : [address.host];
  const wanted = [hosts, [String(address.port)], [database], [user]];
  const entry = (isExposed ? [] : (text?.split(/\r?\n/) ?? []))
    .filter((line) => !line.startsWith("#"))
    .map(fieldsOf)
    .find(
      (fields) =>
        fields.length > wanted.length &&
        wanted.every((names, at) => fields[at] === "*" || names.includes(unescaped(fields[at]!))),
    );
  const password = entry?.[wanted.length];
  if (password) return unescaped(password);
  const remark = isExposed ? `; ${file} is ignored because others may read it (chmod 600)` : "";
  throw new LiveError("password-needed", `${describeAddress(address)} needs a password for user "${user}"${remark}`);
}

function fieldsOf(line: string): string[] {
  return Array.from(`:${line}`.matchAll(/:((?:\\.|[^:])*)/g), ([, field]) => field!);
}

function unescaped(field: string): string {
  return field.replace(/\\(.)/g, "$1");
}

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}
