import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Build elements with h(), so that names stay text.",
}));

export default [
  { ignores: ["test-results"] },
  js.configs.recommended,
  {
    rules: {
      complexity: ["error", 14],
      curly: "error",
      eqeqeq: "error",
      "max-lines": ["error", 250],
      "max-lines-per-function": ["error", 60],
      "no-eval": "error",
      "no-restricted-properties": ["error", ...markup],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["src/**"], languageOptions: { globals: globals.browser }, rules: { "no-console": "error" } },
  {
    files: ["bench/**", "test/**", "*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    // Playwright reads the needs of a fixture from its first parameter.
    rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] },
  },
];
