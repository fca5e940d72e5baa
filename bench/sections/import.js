import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';

import { CREDIT, loadCorpus, stage } from '../corpus.js';
import { peakMemory } from '../memory.js';
import { atMost, figure, print } from '../report.js';
import { withServer } from '../server.js';

const COUNT_EMAILS = {
  query_domain: 'email',
  query_entity_type: 'email',
  condition: { operator: 'and', conditions: [] },
  include_copies: false,
  count_only: true,
};

export async function importing({ postern, folder, options }) {
  print(`Import of the public corpus into SQLite\n  ${CREDIT}`);
  const { ham, spam } = loadCorpus(options.corpus);
  const mail = stage([...ham, ...spam], join(folder, 'mail'));
  const digests = readdirSync(mail).map((name) => hash('sha256', readFileSync(join(mail, name))));
  const token = await postern.createTenant();
  // Keeps the compiling of plugins out of the timings.
  await postern.scan(stage(ham.slice(0, 20), join(folder, 'warm-up')));

  let memory;
  const started = performance.now();
  const first = await postern.import(mail, (child) => (memory = peakMemory(child)));
  const seconds = (performance.now() - started) / 1000;
  const second = await postern.import(mail);
  const stored = await withServer(postern, token, ({ api }) => api('POST', '/query/execute', COUNT_EMAILS));

  const distinct = new Set(digests).size;
  figure('Messages', `${digests.length} (${distinct} distinct)`);
  figure('Added', `${first.emails} (${first.duplicates} duplicates, ${first.failures.length} failures)`);
  none('Lost: distinct, but not found by a query', distinct - stored.total_rows);
  none('Added by a second import', second.emails + second.files);
  figure('Messages a second, stored and scanned', `${(digests.length / seconds).toFixed(1)} (${seconds.toFixed(1)} s)`);
  figure('Peak memory of the process tree', `${Math.round(await memory)} MiB`);
}

const none = (label, count) => figure(label, count, { value: Math.abs(count), target: atMost(0, '') });
