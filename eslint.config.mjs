import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";

const PURE = "The same input must give the same prediction.";
const TEXT = "A user's text must stay text.";
const IMPURE = [
  { object: "Date", property: "now", message: PURE },
  { object: "Math", property: "random", message: PURE },
];

const TOP_LEVEL = ":matches(Program, Program > ExportNamedDeclaration) > VariableDeclaration";
/** A constant table is filled where it is declared. One that is meant to stay empty has a Readonly type. */
const UNTYPED = `${TOP_LEVEL} > VariableDeclarator:not([id.typeAnnotation])`;
const MODULE_STATE = [
  `${TOP_LEVEL}[kind!='const']`,
  `${TOP_LEVEL} > VariableDeclarator > NewExpression[callee.name=/^Weak/]`,
  `${UNTYPED} > NewExpression[callee.name=/^(Map|Set)$/][arguments.length=0]`,
  `${UNTYPED} > NewExpression:not([callee.name=/^(Map|Set|RegExp|TextEncoder|CachedField|Weak.*)$/])`,
  `${TOP_LEVEL} > VariableDeclarator > CallExpression[callee.name=/^memoize/]`,
  "PropertyDefinition[static=true][readonly!=true]",
].map((selector) => ({ selector, message: "No module-level state: give it an owner, such as the Workspace." }));

export default defineConfig(
  globalIgnores(["dist/"]),
  js.configs.recommended,
  { files: ["**/*.cjs"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["src/**/*.ts", "webview/**/*.{ts,tsx}"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      eqeqeq: "error",
      "no-nested-ternary": "error",
      "no-restricted-syntax": ["error", ...MODULE_STATE],
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-confusing-void-expression": [
        "error",
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      "@typescript-eslint/no-non-null-assertion": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    files: [
      "src/{common,sql,types,expression,settings,data,schema,engine,sampling,access,planner,sources,executor,report,workspace}/**/*.ts",
    ],
    rules: {
      "no-restricted-globals": [
        "error",
        ...["performance", "process", "crypto", "setTimeout", "setInterval"].map((name) => ({ name, message: PURE })),
      ],
      "no-restricted-properties": ["error", ...IMPURE],
      "no-restricted-syntax": [
        "error",
        ...MODULE_STATE,
        { selector: "NewExpression[callee.name='Date'][arguments.length=0]", message: PURE },
        { selector: "CallExpression[callee.name='Date']", message: PURE },
      ],
    },
  },
  {
    files: ["src/planner/**/*.ts", "src/access/*/cost.ts"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...IMPURE,
        { property: "data", message: "The planner believes the statistics, and never reads a table's data." },
      ],
    },
  },
  {
    files: ["webview/**/*.{ts,tsx}"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: TEXT })),
      ],
      // Preact sets any DOM property that a prop names, so innerHTML is as dangerous as its own escape hatch.
      "no-restricted-syntax": [
        "error",
        ...MODULE_STATE,
        ...["JSXAttribute[name.name=NAMES]", "Property[key.name=NAMES]", "Property[key.value=NAMES]"].map(
          (selector) => ({
            selector: selector.replace("NAMES", "/^(dangerouslySetInnerHTML|innerHTML|outerHTML|srcdoc)$/"),
            message: TEXT,
          }),
        ),
      ],
    },
  },
  { files: ["test/**/*.ts"], extends: [tseslint.configs.recommended] },
);
