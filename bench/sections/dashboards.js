import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { DatabaseSync } from 'node:sqlite';

import { DAY_MS, fill } from '../mailstore.js';
import { figure, print } from '../report.js';
import { withServer } from '../server.js';

const ROWS = Number(process.env.BENCH_EMAILS ?? 1_000_000);
const SAMPLES = 9;
const TARGET = { text: 'under 300 ms', met: (ms) => ms < 300 };

// A login beside each email, in two apps; an open event for all unwanted mail; and the harmful mail in quarantine.
const ACTIVITY = `
  INSERT INTO logins (tenant_id, id, app_id, provider_id, at, user_key, user_name, is_success, count)
    SELECT tenant_id, id, iif(size % 3, 'office365_emails', 'google_drive'), provider_id, received_at,
           'user' || (size % 2000) || '@bench.example', '', size % 11 > 0, 1 FROM entities WHERE parent_id IS NULL;
  INSERT INTO events (tenant_id, id, entity_type, entity_id, topic, app_id, event_type, severity, state, title, title_fold,
                      party, party_fold, summary, summary_fold, campaign, created_at, seen_at, updated_at)
    SELECT tenant_id, id, 'email', id, 'content', app_id, verdict, CASE verdict WHEN 'spam' THEN 1 WHEN 'phishing' THEN 4 ELSE 5 END,
           'new', '', '', '', '', '', '', id, received_at, received_at, received_at FROM entities WHERE verdict <> 'clean';
  UPDATE email_copies SET is_quarantine = TRUE, state = 'quarantined'
    WHERE (tenant_id, email_id) IN (SELECT tenant_id, id FROM entities WHERE verdict IN ('phishing', 'malware'));`;

export async function dashboards({ postern }) {
  print(
    `Dashboards over ${ROWS.toLocaleString('en-US')} made-up emails and as many logins, on SQLite. Nothing is cached`,
  );
  const token = await postern.createTenant();
  const path = join(postern.env.POSTERN_DATA, 'postern.db');
  fill(path, ROWS);
  const db = new DatabaseSync(path);
  db.exec(`PRAGMA synchronous = OFF; PRAGMA cache_size = -200000; BEGIN; ${ACTIVITY} COMMIT;`);
  db.close();

  await withServer(postern, token, async ({ api }) => {
    for (const days of [30, 365]) {
      const from = new Date(Date.now() - (days - 1) * DAY_MS).toISOString().slice(0, 10);
      const { trends } = await measure(`Main Dashboard, ${days} days`, () => api('GET', `/dashboard?from=${from}`));
      for (const { total } of trends) {
        const { total_rows } = await api('POST', '/query/execute', { ...total.query, count_only: true });
        if (total_rows !== total.count)
          throw new Error(`${total.label}: ${total.count}, but the query counts ${total_rows}`);
      }
    }
    await measure("All apps' statistics", () => api('GET', '/apps/statistics'));
  });
}

/** Gives the last answer. */
async function measure(label, request) {
  const times = [];
  let answer;
  for (let n = 0; n < SAMPLES; n++) {
    const started = performance.now();
    answer = await request();
    times.push(performance.now() - started);
  }
  const [slowest, median] = [Math.max(...times), times.toSorted((a, b) => a - b)[Math.floor(SAMPLES / 2)]];
  figure(`${label}, slowest of ${SAMPLES}`, `${slowest.toFixed(0)} ms`, {
    value: slowest,
    target: TARGET,
    peer: `median ${median.toFixed(0)} ms`,
  });
  return answer;
}
