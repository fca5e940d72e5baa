import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';

import { Postern } from './postern.js';
import { print } from './report.js';
import { backfill } from './sections/backfill.js';
import { dashboards } from './sections/dashboards.js';
import { endurance } from './sections/endurance.js';
import { gateway } from './sections/gateway.js';
import { importing } from './sections/import.js';
import { logins } from './sections/logins.js';
import { queries } from './sections/queries.js';
import { scaling } from './sections/scaling.js';
import { set } from './sections/set.js';
import { start } from './sections/start.js';
import { trained } from './sections/trained.js';
import { untrained } from './sections/untrained.js';

const SECTIONS = {
  set,
  untrained,
  trained,
  import: importing,
  start,
  gateway,
  backfill,
  endurance,
  scaling,
  logins,
  queries,
  dashboards,
};
const USAGE = `Usage: node bench/main.js BINARY [${Object.keys(SECTIONS).join('|')}] [--set DIR] [--corpus DIR]`;

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { set: { type: 'string', default: join(import.meta.dirname, 'set') }, corpus: { type: 'string' } },
    });
    const [binary, ...chosen] = positionals;
    if (!binary || !existsSync(binary)) throw new Error('give the path of the postern binary');
    const unknown = chosen.find((name) => !Object.hasOwn(SECTIONS, name));
    if (unknown) throw new Error(`there is no section "${unknown}"`);
    return { binary: resolve(binary), sections: chosen.length > 0 ? chosen : Object.keys(SECTIONS), options: values };
  } catch (error) {
    process.stderr.write(`bench: ${error.message}\n${USAGE}\n`);
    process.exit(2);
  }
}

function hardware() {
  const memory = Math.min(os.totalmem(), process.constrainedMemory() || Infinity) / 2 ** 30;
  const processor = `${os.cpus()[0]?.model ?? 'unknown processor'}, ${os.availableParallelism()} cores`;
  return `${processor}, ${memory.toFixed(1)} GiB, ${os.type()} ${os.machine()}`;
}

const { binary, sections, options } = readArguments();
print(`Hardware: ${hardware()}`);
for (const name of sections) {
  const folder = mkdtempSync(join(os.tmpdir(), 'postern-bench-'));
  print();
  try {
    await SECTIONS[name]({ postern: new Postern(binary, folder), folder, options });
  } catch (error) {
    // A missed target is a figure; only a section that cannot run is a failure.
    process.stderr.write(`bench: the section "${name}" could not run: ${error.message}\n`);
    process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
