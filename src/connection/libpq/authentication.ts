/** Holds a server to require_auth and channel_binding, like check_expected_areq() in fe-auth.c. */
import type { Client } from "pg";
import { LiveError } from "../error";
import type { AUTH_METHODS, Parameters } from "./options";

type Method = (typeof AUTH_METHODS)[number];

/** Call it before connecting, so that these listeners hang up before pg's can send a password. */
export function guardAuthentication(
  { connection }: Client,
  parameters: Parameters,
  usesSsl: boolean,
  place: string,
): void {
  const refuse = (reason: string): void => {
    connection.stream.destroy();
    connection.emit("error", new LiveError("rejected", `cannot connect to ${place}: ${reason}`));
  };
  const check = (method: Method, isBound = false): void => {
    const request = method === "none" ? "it asked for no authentication" : `it asked for ${method} authentication`;
    if (!allows(parameters.require_auth, method)) refuse(`${request}, which require_auth does not allow`);
    else if (parameters.channel_binding === "require" && !isBound)
      refuse("channel_binding is require, but it did not offer that");
  };
  let state: "unasked" | "scram-begun" | "answered" = "unasked";
  const onPassword = (method: Method) => (): void => {
    state = "answered";
    check(method);
  };
  connection.on("authenticationCleartextPassword", onPassword("password"));
  connection.on("authenticationMD5Password", onPassword("md5"));
  connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    state = "scram-begun";
    if (mechanisms.some((mechanism) => mechanism.startsWith("SCRAM-SHA-256")))
      check("scram-sha-256", usesSsl && mechanisms.includes("SCRAM-SHA-256-PLUS"));
    else refuse("it asked for OAuth or another SASL mechanism that is not supported");
  });
  // pg checks the server's proof in this message.
  connection.on("authenticationSASLFinal", () => (state = "answered"));
  // A server could skip AuthenticationOk, so the check is repeated before the first query.
  for (const event of ["authenticationOk", "readyForQuery"])
    connection.once(event, () => {
      if (state === "unasked") check("none");
      if (state === "scram-begun") refuse("it did not prove that it knows the password");
    });
  catchParserErrors(connection, (error) =>
    refuse(
      error.message.startsWith("Unknown authentication")
        ? "it asked for GSSAPI or SSPI authentication, which is not supported"
        : "its answer is not PostgreSQL's",
    ),
  );
}

function allows(list: string | undefined, method: Method): boolean {
  if (list === undefined) return true;
  const items = list.split(",");
  return list.startsWith("!") ? !items.includes(`!${method}`) : items.includes(method);
}

interface Source {
  on(event: string, listener: (data: unknown) => void): unknown;
}

/** pg's parser throws inside the socket's listener at a method that it does not know, which would end the process. */
function catchParserErrors(connection: Client["connection"], onError: (error: Error) => void): void {
  const internals = connection as unknown as { attachListeners(stream: Source): void };
  const attach = internals.attachListeners.bind(connection);
  internals.attachListeners = (stream) =>
    attach({
      on: (event, listener) =>
        stream.on(event, (data) => {
          try {
            listener(data);
          } catch (error) {
            onError(error as Error);
          }
        }),
    });
}
