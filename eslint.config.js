import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

const tests = ['**/*.test.{ts,tsx}', 'web-shell/e2e/**'];

export default defineConfig(
  globalIgnores([
    '*/',
    '!bench/',
    '!web-shell/',
    '!web-plugins/',
    '!plugins/',
    '!plugin-sdk/',
    'web-shell/src/api/schema.d.ts',
  ]),
  js.configs.recommended,
  ts.configs.strict,
  { files: ['**/*.js'], languageOptions: { globals: { URL: 'readonly' } } },
  {
    files: ['**/src/**/*.{ts,tsx}'],
    ignores: tests,
    extends: [ts.configs.recommendedTypeChecked, reactHooks.configs.flat.recommended],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-restricted-syntax': [
        'error',
        { selector: 'JSXAttribute[name.name="dangerouslySetInnerHTML"]', message: 'Mail is hostile: keep it text.' },
      ],
    },
  },
  // Playwright reads a fixture's dependencies from its destructuring pattern, even an empty one.
  { files: ['web-shell/e2e/**'], rules: { 'no-empty-pattern': ['error', { allowObjectPatternsAsParameters: true }] } },
  {
    files: ['web-shell/src/**', 'web-plugins/*/src/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          paths: [{ name: 'react-router', importNames: ['Navigate'], message: 'Redirect gives way to a click.' }],
          patterns: [{ group: ['@chakra-ui/*'], message: 'Reach Chakra through @postern/ui.' }],
        },
      ],
    },
  },
);
