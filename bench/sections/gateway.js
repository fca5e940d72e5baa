import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';

import { CREDIT } from '../corpus.js';
import { peakMemory, treeMemory } from '../memory.js';
import { atLeast, atMost, figure, print } from '../report.js';
import { MANY_TENANTS, memoryFigure, Rig, WARM_UP } from '../rig.js';
import { rspamdRate } from '../rspamd.js';
import { withServer } from '../server.js';
import { percentile } from '../traffic.js';

const PACED_SECONDS = 20;
const IDLE_SECONDS = 45;
const COUNT_JUDGED = {
  query_entity_type: 'email',
  condition: { operator: 'and', conditions: [{ field_id: 'verdict', operator_id: 'not_is', values: ['pending'] }] },
  include_copies: false,
  count_only: true,
};

export async function gateway(setting) {
  print(`The public corpus through the gateway on SQLite, beside Rspamd\n  ${CREDIT}`);
  const [{ postern, folder }, rig] = [setting, await Rig.start(setting)];
  const peer = await rspamdRate(join(folder, 'rspamd'), rig.messages);
  figure('Rspamd, scanning only', `${peer.toFixed(0)} a second`);

  await scanOnly(rig, peer);

  const token = await rig.growTo(1);
  await withServer(postern, token, async (server) => {
    const rate = await flood(rig, server, 'One tenant', { peer, times: 3 });
    await paced(rig, server, rate / 2);
    const missing = rig.traffic.sent - (await server.api('POST', '/query/execute', COUNT_JUDGED)).total_rows;
    figure('  not found with a verdict by a query', missing, { value: Math.abs(missing), target: atMost(0, '') });
    await idle(server);
  });
  const kept = bytesIn(postern.env.POSTERN_DATA) / rig.traffic.sent;
  const mean = rig.messages.reduce((sum, message) => sum + message.length, 0) / rig.messages.length;
  figure('  disk for each message', `${(kept / 1000).toFixed(1)} kB, for ${(mean / 1000).toFixed(1)} kB of mail`);

  await rig.growTo(MANY_TENANTS);
  await withServer(postern, token, async (server) => {
    await flood(rig, server, `${MANY_TENANTS} tenants at random`, { peer, times: 1 });
    await idle(server);
  });
}

async function scanOnly({ postern, staged }, peer) {
  await postern.createTenant();
  // The first run compiles the plugins.
  await postern.scan(staged);
  const started = performance.now();
  const rate = (1000 * (await postern.scan(staged)).length) / (performance.now() - started);
  figure('postern scan, which also stores nothing', `${rate.toFixed(0)} a second, ${(rate / peer).toFixed(2)} times`);
}

async function flood(rig, server, name, { peer, times }) {
  await rig.send(server, WARM_UP);
  const running = rig.send(server, rig.messages.length);
  const [peak, { rate }] = await Promise.all([peakMemory(server.child, running), running]);
  const shown = `${rate.toFixed(0)} a second, ${(rate / peer).toFixed(2)} times`;
  figure(`${name}, accepted to passed on`, shown, { value: rate / peer, target: atLeast(times, ' times Rspamd') });
  memoryFigure('  peak memory, with the workers', peak, 800);
  return rate;
}

async function paced(rig, server, rate) {
  const { delays } = await rig.send(server, Math.round(rate * PACED_SECONDS), { rate });
  const [median, slow] = [percentile(delays, 0.5), percentile(delays, 0.99)];
  const shown = `${slow.toFixed(0)} ms (median ${median.toFixed(0)})`;
  figure('  at half that rate, 99th percentile', shown, { value: slow, target: atMost(100, ' ms') });
}

async function idle({ child }) {
  await setTimeout(IDLE_SECONDS * 1000);
  memoryFigure(`  memory after ${IDLE_SECONDS} s without mail`, await treeMemory(child), 200);
}

function bytesIn(folder) {
  return readdirSync(folder, { recursive: true }).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}
