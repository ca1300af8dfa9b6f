import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    // The type check tells a browser's names from Node's.
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' },
  },
];
