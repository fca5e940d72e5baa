import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { eventually, type Row } from '../../../plugin-sdk/conformance/portal.ts';
import { email, testsOf, type Bench } from './bench.ts';
import type { Json } from './description.ts';
import { ENTRA_ROLES } from './entra.ts';
import { DELETIONS, Exchange } from './exchange.ts';
import { DAY, iso } from './graph.ts';

const test = testsOf('office365_emails', () => new Exchange());

async function copyOf(bench: Bench<Exchange>, subject: string): Promise<Row> {
  const id = await bench.idOf('email', { subject });
  const { copies } = await bench.portal.api<{ copies: Row[] }>('GET', `/entity/mta_email/${id}`);
  assert.equal(copies.length, 1);
  return { ...copies[0], route: `/emails/${id}/copies/${String(copies[0]?.copy_id)}` };
}

async function defenderLabel(bench: Bench<Exchange>, subject: string): Promise<unknown> {
  const route = `/apps/sec_entities?entity_id=${await bench.idOf('email', { subject })}`;
  const { tools } = await bench.portal.api<{ tools: Row[] }>('GET', route);
  return tools.find(({ tool }) => tool === 'ms_defender')?.verdict_label;
}

test('the connection test names what is wrong or missing', async (bench, { login, entra }) => {
  await assert.rejects(bench.connect({ client_secret: 'the id of the secret' }), /client secret is wrong/);
  await assert.rejects(bench.connect({ tenant_id: 'acme.example' }), /must be the GUID/);
  bench.withdraw('Mail.ReadWrite', 'SecurityAlert.Read.All');
  await assert.rejects(bench.connect(), /consent to Mail\.Read\b/);
  login.roles = [...login.roles, 'Mail.Read'];
  entra.isPremium = false;
  const { actions, warnings } = await bench.connect();
  assert.deepEqual(actions, ['revoke_sessions']);
  const named = warnings.map((warning) => /^Without ([^,]+),/.exec(warning)?.[1]);
  assert.deepEqual(named, ['Mail.ReadWrite', 'SecurityAlert.Read.All', 'Entra ID P1 or P2']);
  await bench.sync();
});

test('a certificate signs in, and a read-only connection takes no action', async (bench, exchange) => {
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', '-', '-subj', '/CN=postern-test'];
  const [key, certificate] = execFileSync('openssl', request, { stdio: 'pipe' })
    .toString()
    .split(/(?=-----BEGIN CERTIFICATE)/);
  // The form's one-line fields drop the line breaks.
  const [private_key, client_certificate] = [key, certificate].map((pem) => pem?.replaceAll('\n', ''));
  const values = { client_secret: undefined, private_key, client_certificate, read_only: true };
  await assert.rejects(bench.connect(values, 'certificate'), /certificate has expired, or is not/);
  exchange.login.certificate = certificate;
  const { actions, warnings } = await bench.connect(values, 'certificate');
  assert.deepEqual([actions, warnings], [[], []]);
  exchange.add('kept', email('kept'));
  await bench.sync();
  const { route } = await copyOf(bench, 'kept');
  await assert.rejects(bench.portal.api('PUT', String(route), { is_quarantine: true }), /answered 409/);
  assert.ok(exchange.look('kept').isInPlace);
});

test('follows users, aliases and groups, and alerts when the secret expires', async (bench, exchange) => {
  const [{ portal }, { directory }] = [bench, exchange];
  bench.withdraw(...ENTRA_ROLES);
  for (const name of ['kim', 'lee', 'max']) directory.addUser(name);
  directory.addUser('robin', { mail: 'robin@partner.example', userType: 'Guest' });
  directory.addGroup('finance', ['dana-id', 'sam-id', 'kim-id', 'lee-id']);
  await bench.connect();
  await bench.sync();
  const profile = async (type: string, address: string) =>
    portal.api<{ aliases: string[]; members: Row[]; accounts: Row[] }>(
      'GET',
      `/entity/${type}/${await bench.idOf(type, { email: address })}`,
    );
  const members = async () => (await profile('group', 'finance@acme.example')).members.map(({ name }) => name);
  const dana = await profile('user', 'dana@acme.example');
  assert.deepEqual(dana.aliases, ['d.reyes@acme.example']);
  assert.deepEqual(await members(), ['Dana Reyes', 'kim', 'lee', 'sam']);
  assert.deepEqual(await portal.rows('user', [], { email: 'robin@partner.example' }), []);

  directory.edit('finance-id').members = ['dana-id', 'kim-id', 'max-id'];
  directory.edit('kim-id').isDeleted = true;
  directory.edit('max-id').fields.displayName = 'Max Ito';
  await bench.sync();
  assert.deepEqual(await members(), ['Dana Reyes', 'Max Ito']);
  const { streams } = await portal.connection(bench.app);
  assert.ok(!streams.some(({ label }) => label.startsWith('kim@')));

  await portal.api('POST', `/app_accounts/${String(dana.accounts[0]?.id)}/revoke_sessions`, {});
  assert.deepEqual(directory.signedOut, ['dana-id']);

  exchange.login.isSecretExpired = true;
  exchange.expireTokens();
  await portal.startSync(bench.app);
  await eventually(async () => {
    const events = await bench.table('event', ['title', 'summary'], { event_type: 'connection' });
    assert.match(events.join(), /client secret has expired/);
  });
});

test('bad mail and closed mailboxes stop nothing, and a move is no deletion', async (bench, exchange) => {
  exchange.directory.addUser('board');
  exchange.fenced.push('board-id');
  for (const name of ['corrupt', 'draft', 'returned', 'binned', 'held']) exchange.add(name, email(name));
  exchange.add(
    'filed',
    email('filed', 'Hello.', ['msip_labels: MSIP_Label_1_Enabled=True; MSIP_Label_1_Name=Secret;']),
    0,
    'projects-id=',
  );
  exchange.named('corrupt').isCorrupt = true;
  exchange.named('draft').isDraft = true;
  const decoy = exchange.addFolder('decoy', 'Security quarantine');
  await bench.connect();
  await bench.sync();
  assert.deepEqual((await bench.table('email', ['subject'])).flat(), ['binned', 'filed', 'held', 'returned']);
  assert.equal((await copyOf(bench, 'filed')).folder_name, 'Projekte');
  assert.match(await bench.particulars(await bench.idOf('email', { subject: 'filed' })), /"labels":\["Secret"\]/);
  const log = await bench.portal.log(bench.app);
  for (const code of ['ErrorCorruptData', 'ErrorAccessDenied', 'MailboxNotEnabled']) assert.match(log, RegExp(code));

  exchange.move('returned', 'archive-id=');
  exchange.move('returned', 'inbox-id=');
  exchange.move('binned', DELETIONS);
  await bench.sync();
  assert.deepEqual(
    [(await copyOf(bench, 'returned')).state, (await copyOf(bench, 'binned')).state],
    ['delivered', 'gone'],
  );

  await bench.portal.api('PUT', String((await copyOf(bench, 'held')).route), { is_quarantine: true });
  const folder = exchange.folders.find(({ id }) => id === exchange.named('held').folder);
  assert.ok(folder?.isHidden && folder !== decoy);

  const rules = [{ name: 'Leaks', conditions: [{ type: 'verdict', any_of: ['dlp'] }], actions: [{ type: 'junk' }] }];
  const policy = { app_id: bench.app, name: 'Everyone', mode: 'protect', rules, not_scanned: 'deliver' };
  await bench.portal.api('POST', '/protection/policies', policy);
  exchange.add('cards', email('cards', 'Cards: 4111 1111 1111 1111, 5555 5555 5555 4444 and 3782 822463 10005.'));
  await bench.sync();
  assert.equal(exchange.named('cards').folder, 'junkemail-id=');
});

test('reads sign-ins, late ones too, and OAuth grants', async (bench, { entra }) => {
  const signIn = (id: string, errorCode: number, age = 0): Json => ({
    ...{ id, createdDateTime: iso(Date.now() - age), userPrincipalName: 'Dana@acme.example', status: { errorCode } },
    ...{ ipAddress: `203.0.113.${id}`, location: errorCode ? null : { city: 'Lyon', countryOrRegion: 'FR' } },
  });
  entra.signIns.push(
    signIn('1', 0, 40 * DAY),
    signIn('2', 0, DAY),
    signIn('3', 50126),
    signIn('4', 50140),
    signIn('5', 0),
  );
  entra.apps.push({ id: 'notes-sp', appId: 'notes-app', displayName: 'Notes' });
  const grant = (id: string, clientId: string, principalId: string | null, scope: string) =>
    entra.grants.push({ id, clientId, principalId, scope, consentType: principalId ? 'Principal' : 'AllPrincipals' });
  grant('g1', 'notes-sp', 'dana-id', ' Calendars.Read openid');
  grant('g2', 'graph-sp', null, 'User.Read');
  grant('g3', 'notes-sp', null, 'Chat.Read');
  grant('g4', 'notes-sp', 'sam-id', 'Notes.Read');
  for (const appRoleId of ['role-files', 'role-mail']) {
    entra.roleAssignments.push({
      appRoleId,
      principalId: 'notes-sp',
      principalType: 'ServicePrincipal',
      resourceId: 'graph-sp',
    });
  }
  await bench.connect();
  await bench.sync();
  entra.signIns.push(signIn('6', 0, 600_000));
  entra.grants.pop();
  await bench.sync();
  assert.deepEqual(await bench.table('login', ['ip_address', 'is_success', 'city'], { user: 'dana@acme.example' }), [
    ['203.0.113.2', true, 'Lyon'],
    ['203.0.113.3', false, null],
    ['203.0.113.5', true, 'Lyon'],
    ['203.0.113.6', true, 'Lyon'],
  ]);
  const grants = await bench.table('oauth_grant', ['scopes', 'user', 'is_revoked'], { client_id: 'notes-app' });
  assert.deepEqual(
    grants.map((row) => row.join('|')),
    [
      'Calendars.Read openid|dana@acme.example|false',
      'Chat.Read||false',
      'Files.Read.All Mail.Read||false',
      'Notes.Read|sam@acme.example|true',
    ],
  );
  assert.equal((await bench.table('oauth_grant', ['app_name'])).length, 4);
});

test("shows Microsoft's verdict at delivery, and its later one", async (bench, exchange) => {
  const hop = 'Received: from mail.partner.example (203.0.113.9) by AM0PR01MB01.eurprd01.prod.outlook.com with HTTPS';
  const stamped = (name: string, report: string) =>
    exchange.add(name, email(name, 'Hello.', [hop, `X-Forefront-Antispam-Report: ${report}`]));
  for (const name of ['zapped', 'titled', 'reported', 'dismissed']) stamped(name, 'SCL:1;SFV:NSPM;CAT:NONE;');
  stamped('spam', 'SCL:5;SFV:SPM;CAT:SPM;');
  await bench.connect();
  await bench.sync();
  const alert = (name: string, threats: string[], more: Json = {}) => {
    const message = { internetMessageId: `<${name}@partner.example>`, recipientEmailAddress: 'dana@acme.example' };
    const p2Sender = { emailAddress: 'robin@partner.example' };
    const evidence = [
      { '@odata.type': '#microsoft.graph.security.analyzedMessageEvidence', ...message, p2Sender, threats },
    ];
    const serviceSource = 'microsoftDefenderForOffice365';
    exchange.entra.alerts.push({ id: name, serviceSource, lastUpdateDateTime: iso(), evidence, ...more });
  };
  alert('reported', [], { title: 'Email reported by user as malware or phish' });
  alert('dismissed', ['Phish'], { classification: 'falsePositive' });
  alert('titled', [], { title: 'Email messages containing malicious file removed after delivery' });
  alert('zapped', ['Spam', 'Phish']);
  await bench.sync();
  const labels = ['spam', 'zapped', 'titled', 'reported', 'dismissed'].map((name) => defenderLabel(bench, name));
  const later = ['Phishing (Post - Delivery)', 'Malware (Post - Delivery)'];
  assert.deepEqual(await Promise.all(labels), ['Spam', ...later, 'Clean', 'Clean']);
});
