import { join } from 'node:path';
import process from 'node:process';

import { CREDIT } from '../corpus.js';
import { peakMemory } from '../memory.js';
import { Postern } from '../postern.js';
import { atMost, figure, print } from '../report.js';
import { inMegabytes, MANY_TENANTS, memoryFigure, Rig } from '../rig.js';
import { withServer } from '../server.js';

const MESSAGES = Number(process.env.BENCH_MESSAGES ?? 100_000);
const PARTS = 10;

export async function endurance(setting) {
  print(`Memory and speed over ${MESSAGES} messages through the gateway, in ${PARTS} parts\n  ${CREDIT}`);
  for (const tenants of [1, MANY_TENANTS]) {
    const folder = join(setting.folder, `of-${tenants}`);
    const postern = new Postern(setting.postern.binary, folder);
    const rig = await Rig.start({ ...setting, postern, folder });
    const parts = await withServer(postern, await rig.growTo(tenants), (server) => inParts(rig, server));
    const [peaks, rates] = [parts.map(({ peak }) => peak), parts.map(({ rate }) => rate)];
    memoryFigure(`${tenants === 1 ? 'One tenant' : `${tenants} tenants`}, peak memory`, Math.max(...peaks), 800);
    figure('  in each part, MB', peaks.map((peak) => inMegabytes(peak).toFixed(0)).join(' '));
    const growth = 100 * (Math.max(...peaks.slice(PARTS / 2)) / Math.max(...peaks.slice(0, PARTS / 2)) - 1);
    figure('  second half above the first', `${growth.toFixed(1)}%`, { value: growth, target: atMost(10) });
    figure('  messages a second in each part', rates.map((rate) => rate.toFixed(0)).join(' '));
  }
}

async function inParts(rig, server) {
  const parts = [];
  while (parts.length < PARTS) {
    const running = rig.send(server, Math.ceil(MESSAGES / PARTS));
    const [peak, { rate }] = await Promise.all([peakMemory(server.child, running), running]);
    parts.push({ peak, rate });
  }
  return parts;
}
