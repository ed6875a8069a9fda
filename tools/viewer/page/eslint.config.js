// ./dev lint runs this from the project's root, on the page and on its tests.
import js from "@eslint/js";
import typescript from "typescript-eslint";

const globals = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts", "**/*.tsx"] })),
  { files: ["**/*.cjs", "**/*.mjs"], languageOptions: { globals: globals("process", "URL") } },
  {
    rules: {
      eqeqeq: "error",
      // Names from a trace stay text.
      "no-restricted-syntax": [
        "error",
        "JSXAttribute[name.name='dangerouslySetInnerHTML']",
        "MemberExpression[property.name=/^(inner|outer|insertAdjacent)HTML$/]",
      ],
    },
  },
];
