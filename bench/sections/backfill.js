import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { setTimeout } from 'node:timers/promises';

import { CREDIT } from '../corpus.js';
import { atMost, figure, print } from '../report.js';
import { Rig, WARM_UP } from '../rig.js';
import { withServer } from '../server.js';
import { percentile } from '../traffic.js';

const MESSAGES = Number(process.env.BENCH_MESSAGES ?? 100_000);
const LIGHT_RATE = 20;
const PACED_SECONDS = 15;
const HEAD_START_MS = 15_000;

export async function backfill(setting) {
  print(`One tenant's mail through the gateway, while another imports ${MESSAGES} messages\n  ${CREDIT}`);
  const [{ postern, folder }, rig] = [setting, await Rig.start(setting)];
  const archive = writeArchive(join(folder, 'archive.mbox'), rig.messages);
  await postern.createTenant();
  await withServer(postern, await rig.growTo(1), async (server) => {
    await rig.send(server, WARM_UP);
    const rates = [LIGHT_RATE, Math.round((await rig.send(server, rig.messages.length)).rate / 2)];
    const alone = await medians(rig, server, rates);

    const started = performance.now();
    const importing = postern.import(archive).then(({ emails }) => ({ emails, ended: performance.now() }));
    await Promise.race([setTimeout(HEAD_START_MS), importing]);
    const [beside, measured] = [await medians(rig, server, rates), performance.now()];
    const { emails, ended } = await importing;
    if (ended < measured) throw new Error('the import ended too soon: give BENCH_MESSAGES a larger number');

    for (const [index, rate] of rates.entries()) {
      const value = beside[index] / alone[index];
      const shown = `${beside[index].toFixed(1)} ms against ${alone[index].toFixed(1)}, ${value.toFixed(2)} times`;
      figure(`Median delay at ${rate} messages a second`, shown, { value, target: atMost(2, ' times') });
    }
    figure('Imported', `${emails}, at ${((1000 * emails) / (ended - started)).toFixed(0)} a second`);
  });
}

async function medians(rig, server, rates) {
  const found = [];
  for (const rate of rates)
    found.push(percentile((await rig.send(server, rate * PACED_SECONDS, { rate })).delays, 0.5));
  return found;
}

/** The corpus over and over, with a header that makes each message another. */
function writeArchive(path, messages) {
  const quoted = messages.map((message) => message.toString('latin1').replace(/^(>*From )/gm, '>$1'));
  for (let number = 0; number < MESSAGES; number += 1) {
    const head = `From bench@bench.example Thu Jan  1 00:00:00 2004\nX-Number: ${number}\n`;
    appendFileSync(path, `${head}${quoted[number % quoted.length]}\n\n`, 'latin1');
  }
  return path;
}
