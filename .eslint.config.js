// For `./dev lint`, which installs these packages in build/eslint.
const { configs } = require("@eslint/js");
const globals = require("globals");

const rules = {
  ...configs.recommended.rules,
  "eqeqeq": "error",
  "max-len": ["error", 100],
  "no-eval": "error",
  "no-implied-eval": "error",
  "no-var": "error",
  "prefer-const": "error",
  "semi": "error",
  "strict": ["error", "global"],
  "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(
    (property) => ({ property, message: "Names are user text: use textContent." }))],
};

module.exports = [{
  files: ["www/**/*.js"],
  languageOptions: { ecmaVersion: 2022, sourceType: "script", globals: globals.browser },
  rules,
}, {
  files: ["examples/js/**/*.js"],
  languageOptions: {
    ecmaVersion: 2022, sourceType: "module", globals: globals["shared-node-browser"],
  },
  rules,
}, {
  files: ["tests/**/*.mjs"],
  languageOptions: { ecmaVersion: 2022, sourceType: "module", globals: globals.node },
  rules,
}];
