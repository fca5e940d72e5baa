import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Row } from '../../../plugin-sdk/conformance/portal.ts';
import type { Activity } from './admin.ts';
import { Drive } from './drive.ts';
import { ADMIN, DANA, DAY, SAM } from './google.ts';
import { only, table, trials } from './trial.ts';

const APP = 'google_drive';
const BUILT = path.join(import.meta.dirname, '../../../build/plugins', APP);
const SAMPLES = path.join(process.env.POSTERN_SHARED ?? '', 'samples/logins');
const withoutSamples = existsSync(SAMPLES) ? false : 'POSTERN_SHARED names no folder with samples/logins';
const trial = trials(() => Drive.start());

const sample = (application: string) =>
  (
    JSON.parse(readFileSync(path.join(SAMPLES, `google-${application}-activities.json`), 'utf8')) as {
      items: Activity[];
    }
  ).items;

function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  return `{ ${Object.entries(value)
    .map(([key, inner]) => `${key} = ${toml(inner)}`)
    .join(', ')} }`;
}

trial('sign-ins and file events count once, also when they come late', async (portal, drive) => {
  const [{ admin }, at] = [drive, Date.now() - 600_000];
  const doc_id = drive.files.create('plan.txt', drive.work, { content: Buffer.from('A plan.') }).id;
  for (const name of ['login_success', 'login_verification', 'logout']) admin.log('login', at, DANA, name);
  admin.log('login', at, SAM, 'login_success');
  admin.log('login', at - 40 * DAY, SAM, 'login_success');
  admin.log('login', at, '', 'suspicious_login', { affected_email_address: SAM });
  admin.log('drive', at, DANA, 'edit', { doc_id, primary_event: false });
  admin.log('drive', at, DANA, 'change_user_access', {
    doc_id,
    primary_event: true,
    target_user: SAM,
    new_value: 'can_edit',
  });
  admin.log('drive', at, DANA, 'storage_usage_update');
  await portal.connect(APP, drive.connection);
  await portal.sync(APP);
  admin.log('login', at - 600_000, DANA, 'login_failure');
  await portal.sync(APP);
  assert.deepEqual(await table(portal, 'login', ['user', 'is_success', 'ip_address', 'country']), [
    [DANA, false, '203.0.113.10', 'NL'],
    [DANA, true, '203.0.113.10', 'NL'],
    [SAM, false, '203.0.113.10', 'NL'],
    [SAM, true, '203.0.113.10', 'NL'],
  ]);
  assert.deepEqual(await table(portal, 'file_event', ['file_name', 'user', 'description']), [
    ['plan.txt', DANA, `Set the access of ${SAM} to “can edit”`],
  ]);
});

trial('OAuth grants are dated and followed, and a user is signed out', async (portal, { admin, connection }) => {
  const at = Date.UTC(new Date().getUTCFullYear(), new Date().getUTCMonth() - 1);
  const token = { clientId: 'mailer.example', displayText: 'Mailer', scopes: ['https://mail.google.com/'] };
  admin.tokens = ['102', '105'].map((userKey) => ({ userKey, ...token }));
  admin.log('token', at, DANA, 'authorize', { client_id: token.clientId });
  await portal.connect(APP, connection);
  await portal.sync(APP);
  admin.tokens.pop();
  await portal.sync(APP);
  assert.deepEqual(await table(portal, 'oauth_grant', ['user', 'app_name', 'is_revoked']), [
    [DANA, 'Mailer', false],
    ['lee@acme.example', 'Mailer', true],
  ]);
  const { granted_at, scopes } = only(await portal.rows('oauth_grant', ['granted_at', 'scopes'], { user: DANA }));
  assert.deepEqual([Date.parse(String(granted_at)), String(scopes)], [at, 'https://mail.google.com/']);

  const { entity_id } = only(await portal.rows('user', [], { email: DANA }));
  const { accounts } = await portal.api<{ accounts: Row[] }>('GET', `/entity/user/${String(entity_id)}`);
  await portal.api('POST', `/app_accounts/${String(only(accounts).id)}/revoke_sessions`);
  assert.deepEqual(admin.signedOut, [DANA]);
});

trial(
  'real records of the Reports API give 46 successful and 5 failed sign-ins',
  async (portal, drive) => {
    const records = [...sample('login'), ...sample('drive')];
    const shift = Date.now() - 600_000 - Math.max(...records.map(({ id }) => Date.parse(id.time)));
    for (const { id } of records) id.time = new Date(Date.parse(id.time) + shift).toISOString();
    drive.admin.activities.push(...records);
    await portal.connect(APP, { ...drive.connection, backfill_days: 365 });
    await portal.sync(APP);
    const count = async (is_success: boolean) => (await portal.rows('login', [], { is_success })).length;
    assert.deepEqual(
      [await count(true), await count(false), (await portal.rows('file_event', [])).length],
      [46, 5, 29],
    );
  },
  withoutSamples,
);

trial(
  'an export of them is imported, with its forwardings, and other formats are refused',
  async (portal) => {
    const records = sample('login');
    const answer = records.flatMap(({ id, actor, ipAddress, events }, record) => {
      const [{ name, parameters }, common] = [only(events), { user: { email: actor.email }, ip_address: ipAddress }];
      const change = {
        login_success: { sign_in: { ...common, is_success: true } },
        login_failure: { sign_in: { ...common, is_success: false } },
        email_forwarding_out_of_domain: { forwarding: { ...common, to: parameters?.[0]?.value } },
      }[name];
      return change ? [{ record, time: id.time, change }] : [];
    });
    assert.equal(answer.length, 46 + 5 + 3);
    const [call, error] = ['parse_import', { kind: 'invalid' }];
    const cases = [
      { name: 'logins', call, import: { records, is_table: false }, answer },
      { name: 'file events', call, import: { records: sample('drive'), is_table: false }, error },
      { name: 'a table', call, import: { records: [{ user: DANA }], is_table: true }, error },
    ];
    const [folder, settings] = [path.join(portal.server.data, APP), { admin: ADMIN }];
    await mkdir(path.join(folder, 'tests/cases'), { recursive: true });
    await copyFile(path.join(BUILT, 'plugin.toml'), path.join(folder, 'plugin.toml'));
    await writeFile(
      path.join(folder, 'tests/cases/import.toml'),
      `settings = ${toml(settings)}\ncase = ${toml(cases)}\n`,
    );
    assert.match(
      await portal.server.run('plugin', 'test', folder, '--module', path.join(BUILT, 'plugin.wasm')),
      /3 passed/,
    );
  },
  withoutSamples,
);
