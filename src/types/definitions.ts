/** The table of types, which stands for PostgreSQL 18's pg_type. A new family is a file in families/ and a line here. */
import { arrayDefinition } from "./families/array";
import { BOOLEAN_TYPES } from "./families/boolean";
import { BYTEA_TYPES } from "./families/bytea";
import { DATETIME_TYPES } from "./families/datetime";
import { ENUM } from "./families/enum";
import { FLOAT_TYPES } from "./families/float";
import { INTEGER_TYPES } from "./families/integer";
import { INTERVAL_TYPES } from "./families/interval";
import { JSON_TYPES } from "./families/json";
import { NUMERIC_TYPES } from "./families/numeric";
import { OPAQUE, OPAQUE_TYPES } from "./families/opaque";
import { TEXT_TYPES } from "./families/text";
import { TID_TYPES } from "./families/tid";
import { UUID_TYPES } from "./families/uuid";
import type { DataType, TypeDefinition } from "./value";

const BUILT_IN: ReadonlyMap<string, TypeDefinition> = new Map(
  Object.entries({
    ...BOOLEAN_TYPES,
    ...INTEGER_TYPES,
    ...NUMERIC_TYPES,
    ...FLOAT_TYPES,
    ...TEXT_TYPES,
    ...DATETIME_TYPES,
    ...INTERVAL_TYPES,
    ...UUID_TYPES,
    ...BYTEA_TYPES,
    ...JSON_TYPES,
    ...TID_TYPES,
    ...OPAQUE_TYPES,
  }),
);

export function definitionOf(type: DataType): TypeDefinition {
  if (type.element) return arrayDefinition(definitionOf(type.element));
  return type.labels ? ENUM : (BUILT_IN.get(type.name) ?? OPAQUE);
}
