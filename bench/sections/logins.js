import { Buffer } from 'node:buffer';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { DatabaseSync } from 'node:sqlite';
import { inflateSync } from 'node:zlib';

import { DAY_MS, fill, noise } from '../mailstore.js';
import { figure, print } from '../report.js';
import { withServer } from '../server.js';

const EMAILS = Number(process.env.BENCH_EMAILS ?? 1_000_000);
const LOGINS = Number(process.env.BENCH_LOGINS ?? EMAILS);
const [USERS, OFFICES, PLACES] = [5000, 20, 4000];
const SAMPLES = 7;
const TARGET = { text: 'under 300 ms', met: (ms) => ms < 300 };
/** How many days ago each begins and ends. */
const PERIODS = {
  'all time': [20_000],
  'last 30 days': [30],
  'last 90 days': [90],
  'six months, long ago': [300, 120],
};

const user = (number) => Math.floor(noise(number, 11) * USERS);

/** Six in ten are from the user's office, most others from three haunts of theirs, and one in a hundred from anywhere. */
function place(number) {
  const draw = noise(number, 12);
  if (draw < 0.6) return user(number) % OFFICES;
  return Math.floor(noise(draw < 0.99 ? user(number) * 3 + (number % 3) : number, 13) * PLACES);
}

/** All in one app, which is the worst case, over the last year. The schema's own triggers keep the totals. */
function fillLogins(path) {
  const db = new DatabaseSync(path);
  db.function('user', user);
  db.function('place', place);
  db.exec(`
    PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
    INSERT INTO logins (tenant_id, id, app_id, provider_id, at, user_key, user_name, is_success, ip_address, city, country, coordinates, count)
      WITH RECURSIVE made (number, at, place) AS (
        SELECT 0, ${Date.now() - 365 * DAY_MS}, 0 UNION ALL
        SELECT number + 1, at + ${Math.floor((365 * DAY_MS) / LOGINS)}, CAST(place(number + 1) AS INTEGER) FROM made WHERE number + 1 < ${LOGINS})
      SELECT (SELECT id FROM tenants), at << 21, 'import', number, at, printf('user%d@bench.example', user(number)), '', number % 20 > 0,
             printf('2001:db8::%x', place), 'Town ' || place, 'GB', printf('%d.5,%d.5', place % 60, place / 60), 1 FROM made;`);
  db.close();
}

export async function logins({ postern }) {
  const [many, mail] = [LOGINS, EMAILS].map((count) => count.toLocaleString('en-US'));
  print(`The heat map over ${many} made-up logins of ${USERS} users, beside ${mail} emails, on SQLite. Uncached`);
  const token = await postern.createTenant();
  const path = join(postern.env.POSTERN_DATA, 'postern.db');
  fill(path, EMAILS);
  fillLogins(path);
  await withServer(postern, token, async ({ api }) => {
    for (const [label, days] of Object.entries(PERIODS)) await measure(api, label, days, false);
    await measure(api, 'all time', PERIODS['all time'], true);
  });
}

async function measure(api, label, [first, last = -1], fail) {
  const times = [];
  let answer, from, to;
  for (let n = 0; n < SAMPLES; n++) {
    // Never the same period twice, or the cache would answer.
    [from, to] = [first, last].map((days) => new Date(Date.now() - days * DAY_MS + n).toISOString());
    const started = performance.now();
    answer = await api('GET', `/get_cache_query?module=import&fail=${fail}&from=${from}&to=${to}`);
    times.push(performance.now() - started);
  }
  const counted = JSON.parse(inflateSync(Buffer.from(answer.rows, 'base64'))).reduce((sum, row) => sum + row.count, 0);
  const conditions = [
    { field_id: 'is_success', operator_id: 'is', values: [!fail] },
    { field_id: 'at', operator_id: 'between', values: [from, to] },
  ];
  const query = { query_entity_type: 'login', condition: { operator: 'and', conditions }, count_only: true };
  const { total_rows } = await api('POST', '/query/execute', query);
  if (total_rows !== counted) throw new Error(`${label}: the map has ${counted} logins, and the query ${total_rows}`);
  times.sort((a, b) => a - b);
  figure(`${fail ? 'Failed' : 'Successful'}, ${label}, slowest of ${SAMPLES}`, `${times.at(-1).toFixed(0)} ms`, {
    value: times.at(-1),
    target: TARGET,
    peer: `median ${times[Math.floor(SAMPLES / 2)].toFixed(0)} ms, ${counted} logins at ${answer.total_rows} places`,
  });
}
