/* global fetch, AbortSignal */

import { once } from 'node:events';
import { performance } from 'node:perf_hooks';
import { createInterface } from 'node:readline';

const PATIENCE_MS = 300_000;

/** Serves on loopback for as long as `work` takes. */
export async function withServer(postern, token, work) {
  const started = performance.now();
  const child = postern.spawn(['serve', '--http', '127.0.0.1:0', '--smtp', '127.0.0.1:0', '--offline']);
  const closed = once(child, 'close');
  try {
    const { base, smtpPort } = await addresses(child);
    const request = async (method, path, body) => {
      const response = await fetch(base + path, {
        method,
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        body: body instanceof Uint8Array ? body : body && JSON.stringify(body),
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`);
      return response;
    };
    await request('GET', '/healthz');
    const api = async (method, path, body) => (await request(method, `/api/v1${path}`, body)).json();
    return await work({
      base,
      api,
      request,
      smtpPort,
      child,
      pid: child.pid,
      startSeconds: (performance.now() - started) / 1000,
    });
  } finally {
    child.kill();
    await closed;
  }
}

async function addresses(child) {
  let base;
  for await (const line of createInterface({ input: child.stdout, signal: AbortSignal.timeout(PATIENCE_MS) })) {
    base ??= /^Listening on (\S+)/.exec(line)?.[1];
    const port = /^Accepting mail on .*:(\d+)/.exec(line)?.[1];
    if (port) return { base, smtpPort: Number(port) };
  }
  throw new Error('postern serve did not start');
}
