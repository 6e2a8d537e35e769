/** Why a query has no prediction, where the fault is not the query's: it is in the schema, or in a parameter's value. */
import type { Message, Query, Source } from "../../workspace";
import type { Assignments } from "../../settings/settings";
import type { Inputs } from "./inputs";
import type { Problem, Refusal } from "./protocol";

/** A script as it was read, with what it was read from. */
export interface Reading {
  sources: readonly Source[];
  messages: readonly Message[];
  inputs: Inputs;
}

const MISSING = /^(?:relation|column) (?:"([^"]+)"|\S+\.(\S+)) .*does not exist/;

/** What was left out of the files that are read before the sources, or by them. The gravest come first. */
export function schemaProblems({ sources, messages, inputs }: Reading): Problem[] {
  const others = messages.filter(isSkip).filter(({ source }) => !sources.some(({ name }) => name === source));
  const gravity = ({ topic }: Message): number => ["syntax", "file"].indexOf(topic);
  return [...inputs.unread, ...others.sort((a, b) => gravity(b) - gravity(a)).map((each) => problemOf(each, inputs))];
}

/** A setting that the server lacks is only ignored. */
function isSkip({ topic, severity }: Message): boolean {
  return topic !== "setting" || severity === "error";
}

function problemOf({ source, span, text }: Message, inputs: Inputs): Problem {
  const uri = inputs.fileNamed(source)?.uri;
  return { text: `${source}:${span.line}: ${text}`, place: { uri, line: span.line } };
}

/** A missing table or column is put down to a skipped statement that names it, or else to a file that was not read. */
export function withSchemaCause(refusal: Refusal, query: Query, { sources, messages, inputs }: Reading): Refusal {
  const [, quoted, qualified] = MISSING.exec(refusal.reason) ?? [];
  const name = (quoted ?? qualified)?.split(".").at(-1)!.toLowerCase();
  if (name === undefined) return refusal;
  const earlier = messages.filter(({ source, span }) => source !== query.source || span.start < query.span.start);
  const namesIt = ({ source, span, topic }: Message): boolean => {
    const file = sources.find((each) => each.name === source) ?? inputs.fileNamed(source);
    const statement = file && "text" in file ? file.text.slice(span.start, span.end) : "";
    return (
      (topic === "syntax" || topic === "schema") &&
      statement
        .toLowerCase()
        .split(/[^\p{L}\d_$]+/u)
        .includes(name)
    );
  };
  const message =
    earlier.find(namesIt) ?? earlier.find(({ topic, severity }) => topic === "file" && severity === "error");
  const cause = message ? problemOf(message, inputs) : inputs.unread[0];
  return cause ? { reason: `${refusal.reason}. The likely cause: ${cause.text}`, cause } : refusal;
}

/** A value is at fault if it alone gives the query a reason that the query lacks with no values. */
export function withValueCause(refusal: Refusal, query: Query, { sources, inputs }: Reading): Refusal {
  const given = inputs.parameters?.(query.text) ?? [];
  const reasonWith = (values: Assignments): string | undefined => {
    const { queries } = inputs.workspace.read(sources, { ...inputs, parameters: () => values });
    const same = queries.find(({ source, span }) => source === query.source && span.start === query.span.start)!;
    const outcome = inputs.workspace.predict(same, { runs: 1, previewPatch: false, cancelled: inputs.cancelled });
    return outcome.kind === "unsupported" ? outcome.reason : undefined;
  };
  if (given.length === 0) return refusal;
  const withoutValues = reasonWith([]);
  for (const [name, value] of given) {
    const reason = reasonWith([[name, value]]);
    if (reason !== undefined && reason !== withoutValues)
      return { reason: `${name} cannot be ${value}: ${reason}`, parameter: { query: query.text, name, value } };
  }
  return refusal;
}
