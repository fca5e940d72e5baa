import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

import { CREDIT, loadCorpus, stage } from '../corpus.js';
import { peakMemory, treeMemory } from '../memory.js';
import { atLeast, atMost, figure, print } from '../report.js';
import { rspamdRate } from '../rspamd.js';
import { withServer } from '../server.js';
import { onTheWire } from '../smtp.js';
import { percentile, Traffic } from '../traffic.js';

const TENANTS = 200;
const WARM_UP = 200;
const PACED_SECONDS = 20;
const COUNT_JUDGED = {
  query_entity_type: 'email',
  condition: { operator: 'and', conditions: [{ field_id: 'verdict', operator_id: 'not_is', values: ['pending'] }] },
  include_copies: false,
  count_only: true,
};

export async function gateway({ postern, folder, options }) {
  print(`The public corpus through the gateway on SQLite, beside Rspamd\n  ${CREDIT}`);
  const { ham, spam } = loadCorpus(options.corpus);
  const staged = stage([...ham, ...spam], join(folder, 'mail'));
  const messages = readdirSync(staged).map((name) => readFileSync(join(staged, name)));
  const peer = await rspamdRate(join(folder, 'rspamd'), messages);
  figure('Rspamd, scanning only', `${peer.toFixed(0)} a second`);

  const [traffic, wires] = [await Traffic.start(), messages.map(onTheWire)];
  const create = (number) => postern.createTenant([`t${number}.example`], { name: `t${number}`, ...traffic });
  const among = (tenants) => (index) => ({
    wire: wires[index % wires.length],
    recipients: [`user${index % 50}@t${randomInt(tenants)}.example`],
  });
  const flood = async ({ smtpPort, child }, tenants, times) => {
    await traffic.run(smtpPort, WARM_UP, among(tenants));
    const running = traffic.run(smtpPort, wires.length, among(tenants));
    const [peak, { rate }] = await Promise.all([peakMemory(child, running), running]);
    const shown = `${rate.toFixed(0)} a second, ${(rate / peer).toFixed(2)} times`;
    const name = tenants === 1 ? 'One tenant' : `${tenants} tenants at random`;
    figure(`${name}, accepted to passed on`, shown, { value: rate / peer, target: atLeast(times, ' times Rspamd') });
    megabytes('  peak memory, with the workers', peak, 800);
    return rate;
  };

  const token = await create(0);
  await withServer(postern, token, async (server) => {
    megabytes('Memory before the first message', await treeMemory(server.child), 200);
    const half = (await flood(server, 1, 3)) / 2;
    const { delays } = await traffic.run(server.smtpPort, Math.round(half * PACED_SECONDS), among(1), half);
    const [median, slow] = [percentile(delays, 0.5), percentile(delays, 0.99)];
    const shown = `${slow.toFixed(0)} ms (median ${median.toFixed(0)})`;
    figure('  at half that rate, 99th percentile', shown, { value: slow, target: atMost(100, ' ms') });
    const missing = traffic.sent - (await server.api('POST', '/query/execute', COUNT_JUDGED)).total_rows;
    figure('  not found with a verdict by a query', missing, { value: Math.abs(missing), target: atMost(0, '') });
    megabytes('  memory when it has ended', await treeMemory(server.child), 200);
  });
  const [kept, mean] = [bytesIn(postern.env.POSTERN_DATA) / traffic.sent, bytesIn(staged) / wires.length];
  figure('  disk for each message', `${(kept / 1000).toFixed(1)} kB, for ${(mean / 1000).toFixed(1)} kB of mail`);
  for (let number = 1; number < TENANTS; number += 1) await create(number);
  await withServer(postern, token, (server) => flood(server, TENANTS, 1));
}

function bytesIn(folder) {
  return readdirSync(folder, { recursive: true }).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}

function megabytes(label, mebibytes, limit) {
  const value = (mebibytes * 2 ** 20) / 1e6;
  figure(label, `${value.toFixed(0)} MB`, { value, target: atMost(limit, ' MB') });
}
