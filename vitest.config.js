import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{web-shell,web-plugins}/**/src/**/*.test.{ts,tsx}'],
    // They share the cores with the Rust build.
    testTimeout: 120_000,
    env: { TZ: 'UTC' },
  },
});
