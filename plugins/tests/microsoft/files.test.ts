import assert from 'node:assert/strict';
import { email, testsOf } from './bench.ts';
import type { Json } from './description.ts';
import { Exchange } from './exchange.ts';
import { Files } from './files.ts';
import { iso } from './graph.ts';
import { member, Teams } from './teams.ts';

const oneDrive = testsOf('office365_onedrive', () => new Files('OneDrive'));
const sharePoint = testsOf('office365_sharepoint', () => new Files('SharePoint'));
const teams = testsOf('ms_teams', () => new Teams());
const NOTES = Buffer.from('Notes from the meeting.');
const ROBIN = 'robin@partner.example';

oneDrive('works with the least permission, and names the others', async (bench, files) => {
  files.login.roles = ['User.Read.All'];
  await assert.rejects(bench.connect(), /GroupMember\.Read\.All and Files\.Read\.All/);
  files.login.roles = ['User.Read.All', 'GroupMember.Read.All', 'Files.Read.All'];
  files.add('plan.docx', NOTES);
  files.drive.named('plan.docx').label = 'label-2';
  const { actions, warnings } = await bench.connect();
  assert.deepEqual(actions, []);
  const named = new Set(warnings.map((warning) => /^Without ([^,]+),/.exec(warning)?.[1]));
  assert.deepEqual(
    [...named],
    ['Files.ReadWrite.All', 'Sites.FullControl.All', 'SensitivityLabels.Read.All', 'ActivityFeed.Read'],
  );
  await bench.sync();
  assert.deepEqual(await bench.table('file', ['name', 'labels']), [['plan.docx', ['label-2']]]);
});

sharePoint("a folder's sharing reaches its old files, and is named", async (bench, { drive }) => {
  const inner = drive.create('2024', drive.home);
  const names = ['a.txt', 'b.txt', 'c.txt', 'd.txt'];
  for (const name of names) drive.create(name, inner, NOTES, 400);
  drive.create('moved.txt', drive.home, NOTES);
  assert.ok(!(await bench.connect()).actions.includes('vault'));
  await bench.sync();
  assert.deepEqual(await bench.table('file', ['name', 'exposure']), [['moved.txt', 'internal']]);
  assert.match(await bench.portal.log(bench.app), /Locked.*423/);

  drive.update(drive.named('moved.txt'), { parent: drive.root });
  drive.link(drive.home, 'anonymous');
  await bench.sync();
  assert.deepEqual((await bench.table('file', ['name'], { exposure: 'public' })).flat(), names);
  const id = await bench.idOf('file', { name: 'a.txt' });
  const permissions = await bench.portal.permissions(id);
  assert.deepEqual(
    permissions.map(({ inherited_from }) => inherited_from),
    ['Reports', 'Documents'],
  );
  await assert.rejects(bench.portal.act(id, 'remove_public_link'), /comes from “Reports”/);
  const shown = JSON.stringify([permissions, await bench.portal.api('GET', `/entity/file/${id}`)]);
  assert.doesNotMatch(shown + (await bench.particulars(id)) + (await bench.portal.log(bench.app)), /secret-/);

  drive.update(drive.home, { isDeleted: true });
  await bench.sync();
  assert.deepEqual((await bench.table('file', ['name'], { is_deleted: true })).flat(), names);
});

oneDrive('reads labels and file events, and goes on past what it cannot read', async (bench, files) => {
  const { drive, audit } = files;
  for (const name of ['plan.docx', 'locked.docx', 'flagged.txt', 'x (quarantined).txt']) files.add(name, NOTES);
  drive.named('plan.docx').label = 'label-2';
  drive.named('locked.docx').label = 'encrypted';
  drive.named('flagged.txt').isMalware = true;
  const record = (Id: string, Operation: string, more: Json = {}) => ({
    ...{ Id, Operation, Workload: 'OneDrive', ItemType: 'File', CreationTime: iso().slice(0, 19) },
    ...{ UserId: 'Sam@acme.example', ListItemUniqueId: drive.named('plan.docx').uniqueId, ...more },
  });
  audit.publish([record('1', 'FileDownloaded')], 5);
  audit.publish([record('2', 'FileDeleted', { Workload: 'SharePoint' })]);
  audit.publish([record('3', 'FolderCreated', { ItemType: 'Folder' })]);
  audit.publish([record('1', 'FileDownloaded')]);
  audit.publish([record('4', 'FileAccessed', { UserId: `urn:spo:guest#${ROBIN}` })]);
  await bench.connect();
  await bench.sync();
  assert.deepEqual(await bench.table('file_event', ['description', 'user', 'file_name']), [
    ['Downloaded it', 'sam@acme.example', 'plan.docx'],
    ['Opened it', ROBIN, 'plan.docx'],
  ]);
  assert.deepEqual(await bench.table('file', ['name', 'labels']), [
    ['flagged.txt', []],
    ['locked.docx', []],
    ['plan.docx', ['Finance only']],
    ['x (quarantined).txt', []],
  ]);
  const flagged = await bench.idOf('file', { name: 'flagged.txt', verdict: 'not_scanned' });
  await assert.rejects(bench.portal.act(flagged, 'quarantine'), /no copy/);
  assert.ok(files.look('flagged.txt').isInPlace);
});

oneDrive('a restore uploads in parts, replaces nothing and gives access back', async (bench, files) => {
  const [{ drive }, content] = [files, Buffer.alloc(4_500_000, Buffer.from([0, 1, 2, 3, 4, 5, 6]))];
  const large = drive.create('Q1 #2 100%.bin', drive.home, content);
  drive.link(large, 'users', 'edit', { grantedToIdentitiesV2: [{ user: { email: ROBIN } }] });
  drive.link(large, 'anonymous', 'view', { hasPassword: true });
  await bench.connect();
  await bench.sync();
  const id = await bench.idOf('file', { name: large.name });
  const names = () => drive.children(drive.home).map(({ name }) => name);
  await bench.portal.act(id, 'quarantine');
  assert.deepEqual(names(), ['Q1 #2 100%.bin (quarantined).txt']);

  files.add(large.name, NOTES);
  const { note } = await bench.portal.act(id, 'restore');
  assert.match(note ?? '', /name was taken.*link with a password/);
  assert.deepEqual(names(), [large.name, 'Q1 #2 100% (restored 1).bin']);
  const restored = files.look('Q1 #2 100% (restored 1).bin');
  assert.ok(restored.content?.equals(content));
  assert.deepEqual(restored.sharedWith, [ROBIN]);
});

sharePoint("a restore does not open a restricted file to its folder's readers", async (bench, files) => {
  const { drive } = files;
  drive.invite(drive.home, ROBIN);
  const salaries = Object.assign(drive.create('salaries.txt', drive.home, NOTES), { stopsInheriting: true });
  const access = [drive.invite(salaries, 'sam@acme.example', ['write'])];
  await bench.connect();
  await bench.sync();
  const id = await bench.idOf('file', { name: salaries.name });
  await bench.portal.act(id, 'quarantine');
  await bench.portal.act(id, 'restore');
  assert.notEqual(drive.named(salaries.name), salaries);
  assert.deepEqual(drive.accessTo(drive.named(salaries.name)), access);
});

oneDrive('follows links in mail to its own files only', async (bench, files) => {
  const { drive } = files;
  const { link } = drive.link(drive.create('old.txt', drive.home, NOTES, 400), 'organization');
  await bench.connect();
  await bench.sync();
  const exchange = await new Exchange().start();
  try {
    exchange.add('links', email('links', `See ${link?.webUrl} and ${drive.origin}/:x:/g/another-tenant`));
    await bench.portal.connect('office365_emails', exchange.connection);
    await bench.portal.sync('office365_emails');
  } finally {
    await exchange.stop();
  }
  const route = `/emails/${await bench.idOf('email', { subject: 'links' })}/linked_files`;
  const { rows } = await bench.portal.api<{ rows: Json[] }>('GET', route);
  assert.deepEqual(
    rows.map(({ entityId }) => entityId),
    [await bench.idOf('file', { name: 'old.txt' })],
  );
});

teams('reads text, guests and files, and blocks in every kind of place', async (bench, service) => {
  const { drive } = service;
  service.channelMembers.push(member('kim@acme.example'), member(ROBIN, { roles: ['guest'] }));
  const content =
    '<p>R&amp;D&nbsp;<a title="a > b" href="https://acme.example/?a=1&amp;b=2">plan</a></p><p>1 &lt; 2<br>&#x41;</p>';
  const card = {
    contentType: 'application/vnd.microsoft.card.adaptive',
    content: '{"body":[{"type":"TextBlock","text":"Card"}]}',
  };
  const file = { contentType: 'reference', contentUrl: drive.url(drive.create('plan.txt', drive.home, NOTES)) };
  service.post('rich', 'reply', { body: { contentType: 'html', content }, attachments: [card, file] });
  service.post('inside', 'chat', { attachments: [{ ...file, contentUrl: `${drive.origin}/another-tenant` }] });
  service.post('opening', 'channel', {});
  service.post('joined', 'chat', { messageType: 'systemEventMessage' });
  await bench.connect();
  await bench.sync();
  const text = 'R&D plan (https://acme.example/?a=1&b=2)\n1 < 2\nA\nCard';
  const messages = await bench.portal.rows('message', ['exposure']);
  const read = async ({ entity_id, exposure }: Json) => {
    const answer = await bench.portal.api('GET', `/messages/${String(entity_id)}/text`);
    await bench.portal.act(entity_id, 'tombstone');
    return [answer.text, exposure];
  };
  const expected = [
    [text, 'external'],
    ['inside', 'private'],
    ['opening', 'external'],
  ];
  assert.deepEqual((await Promise.all(messages.map(read))).sort(), expected);
  for (const name of ['rich', 'inside', 'opening']) assert.equal(service.look(name).isInPlace, false);

  const id = await bench.idOf('file', { name: 'plan.txt', exposure: 'external' });
  await bench.portal.act(id, 'quarantine');
  assert.equal(drive.look('plan.txt').isInPlace, false);
  await bench.portal.act(id, 'restore');
  assert.equal(drive.look('plan.txt').isInPlace, true);
  assert.equal(await bench.idOf('file', { name: 'plan.txt', exposure: 'external' }), id);
});

teams('offers no tombstone that would work in chats alone', async (bench) => {
  bench.withdraw('ChannelMessage.UpdatePolicyViolation.All', 'Files.ReadWrite.All');
  const { actions, warnings } = await bench.connect();
  assert.deepEqual(actions, []);
  assert.match(warnings.join(), /ChannelMessage\.UpdatePolicyViolation\.All.*Files\.ReadWrite\.All/);
});
