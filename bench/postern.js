// Drives the binary under test.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { text } from 'node:stream/consumers';

const TENANT = 'bench';

export class Postern {
  constructor(binary, folder) {
    // An operator's own settings must not point a benchmark at their database.
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('POSTERN_'));
    this.binary = binary;
    this.env = {
      ...Object.fromEntries(inherited),
      POSTERN_DATA: join(folder, 'data'),
      POSTERN_CACHE: join(import.meta.dirname, '../build/bench/plugin-cache'),
    };
  }

  spawn(args) {
    return spawn(this.binary, args, { env: this.env, stdio: ['ignore', 'pipe', 'inherit'] });
  }

  /** Gives the API token. */
  async createTenant(domains = ['bench.example'], { name = TENANT, nextHop } = {}) {
    const flags = [...domains.flatMap((domain) => ['--domain', domain]), '--admin', `admin@${domains[0]}`, '--json'];
    if (nextHop) flags.push('--next-hop', nextHop);
    return JSON.parse(await output(this.spawn(['tenant', 'create', name, ...flags]))).api_token;
  }

  async scan(folder) {
    const child = this.spawn(['scan', folder, '--tenant', TENANT, '--json', '--offline']);
    const lines = (await output(child, { partial: true })).trim().split('\n');
    const expected = readdirSync(folder).length;
    if (lines.length !== expected) throw new Error(`postern scan gave ${lines.length} lines for ${expected} messages`);
    return lines.map((line) => JSON.parse(line));
  }

  async learn({ spam, ham }) {
    await output(this.spawn(['learn', '--spam', spam, '--ham', ham, '--tenant', TENANT]));
  }

  async import(folder, onSpawn) {
    const child = this.spawn(['import', folder, '--tenant', TENANT, '--json', '--offline']);
    onSpawn?.(child);
    return JSON.parse(await output(child, { partial: true }));
  }
}

/** With `partial`, a run that could not read some messages still counts: they belong in the figures. */
async function output(child, { partial = false } = {}) {
  const [printed, [status, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (status === 0 || (partial && status === 1 && printed)) return printed;
  throw new Error(`postern ${child.spawnargs[1]} ended with ${signal ?? `status ${status}`}`);
}
