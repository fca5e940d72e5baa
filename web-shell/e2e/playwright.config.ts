import { defineConfig } from '@playwright/test';
import { chromium } from './support/chromium';

export default defineConfig({
  outputDir: '../../test-results',
  forbidOnly: true,
  workers: 1,
  reporter: 'list',
  // Ceilings for a loaded machine. No test waits for time to pass.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: chromium,
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--no-pings',
        '--no-proxy-server',
        '--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    },
  },
});
