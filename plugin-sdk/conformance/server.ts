// A `postern serve` of a test's own, on a free port and a temporary folder, which can reach loopback.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

const BINARY = process.env.POSTERN_BIN ?? 'postern';

export class Server {
  url = '';
  /** All that it has printed. */
  output = '';
  readonly data: string;
  private readonly flags: string[];
  private process?: ChildProcess;

  private constructor(data: string, flags: string[]) {
    this.data = data;
    this.flags = flags;
  }

  static async start(flags: string[] = []): Promise<Server> {
    const server = new Server(await mkdtemp(path.join(tmpdir(), 'postern-')), flags);
    await server.serve();
    return server;
  }

  async serve(): Promise<void> {
    const child = spawn(BINARY, ['serve', '--http', '127.0.0.1:0', '--offline', '--data', this.data, ...this.flags]);
    this.process = child;
    child.stderr.on('data', (chunk) => (this.output += chunk));
    this.url = await new Promise((resolve, reject) => {
      createInterface(child.stdout).on('line', (line) => {
        this.output += `${line}\n`;
        const url = /Listening on (http:\/\/[\d.:]+)/.exec(line)?.[1];
        if (url) resolve(url);
      });
      child.on('error', reject);
      child.on('close', (status) => reject(new Error(`postern serve ended with ${status}:\n${this.output}`)));
    });
  }

  /** Runs a command on the same data, and gives what it printed. */
  async run(...args: string[]): Promise<string> {
    return (await promisify(execFile)(BINARY, [...args, '--data', this.data])).stdout;
  }

  /** Ends it without warning, as a power cut would. */
  async kill(): Promise<void> {
    if (this.process?.exitCode === null && this.process.kill('SIGKILL')) await once(this.process, 'exit');
  }

  async stop(): Promise<void> {
    await this.kill();
    await rm(this.data, { recursive: true, force: true, maxRetries: 5 });
  }
}
