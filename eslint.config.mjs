import js from "@eslint/js";

export default [
  { ignores: ["target/", ".cache/"] },
  js.configs.recommended,
  // tsc reports undefined names, and knows the browser's.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    // These files share one scope, so a name that one declares is used by another.
    files: [
      "crates/dom-bridge/extension/{page,script}/*.js",
      "crates/desktop/src/wayland/*/*.js",
      "benchmarks/suite/*.js",
    ],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    // ESLint does not count a tag as a use of its component, whose name is capitalised.
    files: ["benchmarks/jobs/web/**/*.jsx"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: {
      "no-unused-vars": ["error", { varsIgnorePattern: "^[A-Z]", argsIgnorePattern: "^[A-Z]" }],
    },
  },
];
