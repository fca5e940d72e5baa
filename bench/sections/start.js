import { Buffer } from 'node:buffer';

import { chromium as browsers } from '@playwright/test';

import { chromium } from '../../web-shell/e2e/support/chromium.ts';
import { atMost, figure, print } from '../report.js';
import { withServer } from '../server.js';
import { onTheWire } from '../smtp.js';
import { percentile, Traffic } from '../traffic.js';

const STARTS = 5;
const WIRE = onTheWire(Buffer.from('From: robin@sender.example\nSubject: Notes\n\nAt https://sender.example/notes'));

export async function start({ postern }) {
  print(`Starting, with the plugins compiled before. Times are medians of ${STARTS}`);
  const traffic = await Traffic.start();
  const token = await postern.createTenant(['bench.example'], { nextHop: traffic.nextHop });
  const untilPassedOn = async ({ smtpPort, startSeconds }) => {
    const { seconds } = await traffic.run(smtpPort, 1, () => ({ wire: WIRE, recipients: ['user@bench.example'] }));
    return { ready: startSeconds, passedOn: startSeconds + seconds };
  };
  await withServer(postern, token, untilPassedOn);
  const runs = [];
  while (runs.length < STARTS) runs.push(await withServer(postern, token, untilPassedOn));
  const median = (label, times) => {
    const value = percentile(times, 0.5);
    figure(label, `${value.toFixed(2)} s`, { value, target: atMost(1, ' s') });
  };
  median(
    'From serve to a 200 from /healthz',
    runs.map(({ ready }) => ready),
  );
  median(
    'From serve to a first message passed on',
    runs.map(({ passedOn }) => passedOn),
  );

  const value = (await withServer(postern, token, ({ base }) => firstLoad(base))) / 1000;
  figure("The shell's first load, gzipped", `${value.toFixed(0)} kB`, { value, target: atMost(300, ' kB') });
}

/** The bytes of every answer that Chromium gets until the sign-in page has settled. */
async function firstLoad(base) {
  const args = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await browsers.launch({ executablePath: chromium, args });
  try {
    const [page, sizes] = [await browser.newPage(), []];
    page.on('requestfinished', (request) => sizes.push(request.sizes()));
    await page.goto(base, { waitUntil: 'networkidle' });
    await page.getByRole('button').first().waitFor();
    return (await Promise.all(sizes)).reduce((sum, { responseBodySize }) => sum + responseBodySize, 0);
  } finally {
    await browser.close();
  }
}
