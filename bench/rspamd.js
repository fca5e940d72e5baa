// Debian's Rspamd with its stock rules: two workers that only scan, and no module that uses a network.

import { Buffer } from 'node:buffer';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

import { startNameServer } from './nameserver.js';

const WORKERS = 2;
const CONCURRENCY = 8;
const PATIENCE_MS = 600_000;
/** Each asks DNS, or downloads a list. */
const NETWORK_MODULES = [
  ...['arc', 'asn', 'bimi', 'dkim', 'dmarc', 'fuzzy_check', 'hfilter', 'mid', 'mime_types', 'multimap'],
  ...['once_received', 'phishing', 'rbl', 'rspamd_update', 'spf', 'whitelist'],
];

function configure(folder, socket, nameServer) {
  const compiled = join(folder, 'compiled');
  const overrides = {
    ...Object.fromEntries(NETWORK_MODULES.map((name) => [`${name}.conf`, 'enabled = false;'])),
    'options.inc': `hs_cache_dir = "${compiled}"; disable_monitoring = true; dns { nameserver = ["${nameServer}"]; }`,
    'worker-normal.inc': `bind_socket = "${socket}"; count = ${WORKERS};`,
    'worker-controller.inc': 'enabled = false;',
    'worker-proxy.inc': 'enabled = false;',
  };
  for (const path of [compiled, join(folder, 'override.d')]) mkdirSync(path, { recursive: true });
  for (const [name, text] of Object.entries(overrides)) writeFileSync(join(folder, 'override.d', name), text);
}

async function scanAll(socketPath, messages) {
  const [agent, waiting] = [new Agent({ keepAlive: true }), messages.values()];
  const scanEach = async () => {
    for (const message of waiting) {
      const headers = { 'content-length': Buffer.byteLength(message) };
      const sent = request({ socketPath, agent, headers, method: 'POST', path: '/checkv2' }).end(message);
      // Rspamd may close as soon as it has answered, before the request's last, empty write.
      sent.on('error', () => sent.destroy());
      const answer = await json((await once(sent, 'response'))[0]);
      if (!answer.action) throw new Error(`Rspamd answered ${JSON.stringify(answer)}`);
    }
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, scanEach)).finally(() => agent.destroy());
}

/** Until then it would scan with slower regular expressions. */
async function untilCompiled(child, log) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline && child.exitCode === null;) {
    await setTimeout(500);
    const loaded = readFileSync(log, 'utf8').match(/\(normal\).*hyperscan database of \d+ regexps has been loaded/g);
    if (loaded?.length >= WORKERS) return;
  }
  throw new Error(`Rspamd did not get ready:\n${readFileSync(log, 'utf8').slice(-2000)}`);
}

/** Messages a second, after a warm-up. */
export async function rspamdRate(folder, messages) {
  const [socket, log] = [join(folder, 'scan.sock'), join(folder, 'rspamd.log')];
  const nameServer = await startNameServer();
  configure(folder, socket, nameServer.address);
  writeFileSync(log, '');
  const folders = ['LOCAL_CONFDIR', 'DBDIR', 'RUNDIR', 'LOGDIR'].flatMap((name) => ['--var', `${name}=${folder}`]);
  const child = spawn('rspamd', ['--no-fork', ...folders, ...(process.getuid() === 0 ? ['--insecure'] : [])], {
    stdio: 'ignore',
  });
  await once(child, 'spawn').catch(() => Promise.reject(new Error('install the package rspamd')));
  const closed = once(child, 'close');
  try {
    await untilCompiled(child, log);
    await scanAll(socket, messages.slice(0, 200));
    const started = performance.now();
    await scanAll(socket, messages);
    return messages.length / ((performance.now() - started) / 1000);
  } finally {
    child.kill();
    await closed;
  }
}
