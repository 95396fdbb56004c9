import js from '@eslint/js';
import {defineConfig, globalIgnores} from 'eslint/config';
import globals from 'globals';

export default defineConfig([
  globalIgnores(['build*/', 'out/']),
  js.configs.recommended,
  {rules: {'eqeqeq': 'error', 'no-var': 'error', 'prefer-const': 'error'}},
  {
    // The page concatenates these scripts. Each lists the names that it shares in `global` and `exported` comments.
    files: ['lib/**/*.js', 'tests/**/*.js'],
    languageOptions: {sourceType: 'script', globals: globals.browser},
  },
]);
