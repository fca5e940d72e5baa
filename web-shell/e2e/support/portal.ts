import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

function binary() {
  if (!process.env.POSTERN_BIN) throw new Error('Set POSTERN_BIN to the postern binary, or run `make test`.');
  return process.env.POSTERN_BIN;
}

/** A `postern serve` of the test's own, on a free port and a temporary folder. */
export class Portal {
  url = '';
  /** All that the server has printed so far. */
  output = '';

  private constructor(
    private readonly data: string,
    private readonly server: ChildProcess,
  ) {}

  static async start(...flags: string[]) {
    const data = await mkdtemp(path.join(tmpdir(), 'postern-e2e-'));
    const server = spawn(binary(), ['serve', '--http', '127.0.0.1:0', '--offline', '--data', data, ...flags]);
    const portal = new Portal(data, server);
    server.stderr.on('data', (chunk) => (portal.output += chunk));
    portal.url = await new Promise((resolve, reject) => {
      createInterface(server.stdout).on('line', (line) => {
        portal.output += `${line}\n`;
        const url = /Listening on (http:\/\/[\d.:]+)/.exec(line)?.[1];
        if (url) resolve(url);
      });
      server.on('error', reject);
      server.on('close', (status) => reject(new Error(`postern serve ended with ${status}:\n${portal.output}`)));
    });
    return portal;
  }

  async run(...args: string[]) {
    return (await promisify(execFile)(binary(), [...args, '--data', this.data])).stdout;
  }

  /** The set-up link in `text`, on this server's address. */
  setupLink(text: string) {
    const link = /\/setup#[\w.~-]+/.exec(text);
    if (!link) throw new Error(`No set-up link in:\n${text}`);
    return this.url + link[0];
  }

  async stop() {
    if (this.server.exitCode === null && this.server.kill()) await once(this.server, 'exit');
    await rm(this.data, { recursive: true, force: true });
  }
}
