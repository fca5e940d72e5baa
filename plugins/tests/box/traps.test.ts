import assert from 'node:assert/strict';
import { eventually } from '../../../plugin-sdk/conformance/portal.ts';
import { driveTests, NOTES } from './drive.ts';
import { DANA, daysAgo, miniUser, ROBIN, SAM, UNKNOWN_USER } from './enterprise.ts';
import { BoxStandIn } from './stand-in.ts';

const test = driveTests('box2', () => BoxStandIn.start());

test('the connection test names what is missing, and a read-only connection cannot act', async (box, drive) => {
  await assert.rejects(drive.connect({ client_secret: 'wrong' }), /a Box admin has authorised/);
  for (const needed of ['manage_managed_users', 'manage_enterprise_properties', 'root_readwrite', 'as_user']) {
    box.allowed.delete(needed);
    await assert.rejects(drive.connect(), new RegExp(`lacks.*${needed.replace('as_user', 'as-user')}`));
    box.allowed.add(needed);
  }
  box.allowed.delete('manage_groups');
  box.add('plan.txt', NOTES);
  box.share('plan.txt', 'public');
  const { summary, actions, warnings } = await drive.connect({ read_only: true });
  assert.deepEqual([summary, actions], ['Signed in to Acme', []]);
  assert.match(warnings.join(), /manage_groups/);
  assert.equal((await drive.sync()).health, 'ok');
  await assert.rejects(drive.act('plan.txt', 'remove_public_link'), /can only read/);

  box.isAuthorised = false;
  box.expireTokens();
  assert.match(await drive.alert(), /invalid_grant/);
});

test('users, aliases, groups, sign-ins, grants, labels and file events are read', async (box, drive) => {
  const { enterprise } = box;
  const app = { additional_details: { service_id: '777', service_name: 'Diagrams' } };
  enterprise.log('LOGIN', DANA, miniUser(DANA), {}, daysAgo(3));
  enterprise.log('LOGIN', DANA, miniUser(DANA), {}, daysAgo(60));
  enterprise.log('USER_AUTHENTICATE_OAUTH2_ACCESS_TOKEN_CREATE', SAM, miniUser(SAM), app, daysAgo(1));
  enterprise.create('file', 'plan.txt', { content: NOTES, classification: 'Confidential' });
  await drive.follow();
  enterprise.log('FAILED_LOGIN', UNKNOWN_USER, miniUser(SAM), { ip_address: 'Unknown IP' });
  enterprise.log('OAUTH2_ACCESS_TOKEN_REVOKE', SAM, miniUser(SAM), app);
  enterprise.logItem('PREVIEW', enterprise.named('plan.txt'));
  await drive.sync();

  assert.deepEqual(await drive.table('login', ['user', 'is_success', 'ip_address']), [
    [DANA.login, true, '203.0.113.7'],
    [SAM.login, false, null],
  ]);
  assert.deepEqual(await drive.table('oauth_grant', ['app_name', 'user', 'is_revoked']), [
    ['Diagrams', SAM.login, true],
  ]);
  assert.deepEqual((await drive.file('plan.txt')).labels, ['Confidential']);
  const events = await drive.fileEvents('plan.txt');
  assert.deepEqual(events.map(({ eventType }) => eventType).sort(), ['PREVIEW', 'UPLOAD']);
  assert.equal((await drive.person('group', { name: 'Finance' })).member_count, 4);
  assert.equal((await drive.person('user', { email: 'lee@acme.example' })).accounts[0]?.is_suspended, true);
  const dana = await drive.person('user', { email: DANA.login });
  assert.deepEqual(dana.aliases, DANA.aliases);
  await drive.portal.api('POST', `/app_accounts/${String(dana.accounts[0]?.id)}/revoke_sessions`);
  assert.deepEqual(box.signedOut, [DANA.login]);
});

test('access through a folder is found and named, and each role has its flags', async (box, drive) => {
  const { enterprise } = box;
  const top = enterprise.create('folder', 'Board');
  const parent = enterprise.create('folder', 'Minutes', { parent: top });
  const old = enterprise.create('file', 'old.txt', { content: NOTES, parent, at: daysAgo(400) });
  enterprise.link(enterprise.create('file', 'narrowed.txt', { content: NOTES }), 'open', 'company');
  await drive.follow();
  assert.deepEqual(await drive.names(), ['narrowed.txt']);
  assert.equal((await drive.file('narrowed.txt')).exposure, 'internal');

  enterprise.link(top);
  enterprise.invite(top, ROBIN, 'previewer', true);
  enterprise.invite(parent, SAM, 'viewer uploader');
  await drive.sync();
  const rows = await drive.portal.permissions((await drive.file(old.name)).entityId);
  const seen = rows.map((row) => [
    row.email,
    row.inherited_from,
    Object.keys(row)
      .filter((key) => /^can/.test(key) && row[key])
      .sort()
      .join(' '),
  ]);
  assert.deepEqual(seen.sort(), [
    ['', 'Board', 'canDownload canPreview canView'],
    [
      DANA.login,
      null,
      'canDelete canDownload canEdit canInvite canPreview canSetShareAccess canShare canUpload canView can_rename',
    ],
    [ROBIN.login, 'Board', 'canPreview canView'],
    [SAM.login, 'Minutes', 'canDownload canEdit canPreview canShare canUpload canView'],
  ]);
  await assert.rejects(drive.act(old.name, 'remove_public_link'), /comes from “Board”/);

  enterprise.update('UNSHARE', top, { link: undefined });
  await drive.sync();
  assert.equal((await drive.file(old.name)).exposure, 'external');
  enterprise.move(parent, enterprise.create('folder', 'Archive', { owner: SAM }));
  await drive.sync();
  const { owner_email, folder_name, isDeleted } = await drive.file(old.name);
  assert.deepEqual([owner_email, folder_name, isDeleted], [SAM.login, 'All Files/Archive/Minutes', false]);
  enterprise.update('DELETE', parent, { isTrashed: true });
  await drive.sync();
  assert.equal((await drive.file(old.name)).isDeleted, true);
});

test('bad files, long folders, empty pages and outsiders’ folders hold nothing up', async (box, drive) => {
  const { enterprise } = box;
  for (let at = 0; at < 32; at++) box.add(`old-${at}.txt`, NOTES, 400);
  box.add('last.txt', NOTES);
  const theirs = enterprise.create('folder', 'Partner', { owner: ROBIN });
  enterprise.invite(theirs, DANA, 'editor');
  enterprise.create('file', 'theirs.txt', { content: NOTES, parent: theirs });
  enterprise.create('file', 'blocked.txt', { content: NOTES, download: 'blocked' });
  await drive.follow();
  assert.equal((await drive.file('blocked.txt')).entity_security_result, 'not_scanned');
  await assert.rejects(drive.act('blocked.txt', 'quarantine'), /no copy/);

  enterprise.log('WITHHELD', DANA, {});
  enterprise.log('WITHHELD', DANA, {});
  enterprise.create('file', 'broken.txt', { content: NOTES, download: 'broken' });
  enterprise.create('file', 'late.txt', { content: NOTES, download: 'not_ready' });
  await eventually(async () => {
    await drive.portal.startSync('box2');
    assert.deepEqual(await drive.names(), ['blocked.txt', 'last.txt', 'late.txt']);
  });
  assert.match(await drive.portal.log('box2'), /500 internal_server_error/);
});

test('a restore survives lost answers, an emptied trash and a taken name, and a shared vault is passed over', async (box, drive) => {
  const { enterprise } = box;
  for (const name of ['résumé.txt', 'plan.txt']) box.add(name, Buffer.from(name));
  for (const audience of ['public', ROBIN.login]) box.share('résumé.txt', audience);
  enterprise.invite(enterprise.create('folder', 'Security vault'), ROBIN);
  await drive.follow();
  const { entityId } = await drive.file('résumé.txt');
  box.unanswered.add('DELETE /files/{file_id}').add('POST /files/content');
  await drive.actAgain(entityId, 'quarantine');
  assert.deepEqual(box.look('résumé.txt').sharedWith, []);
  const { id } = enterprise.named('résumé.txt');
  box.remove('résumé.txt');
  box.add('résumé.txt', NOTES);
  assert.match((await drive.actAgain(entityId, 'restore')).note ?? '', /new file.*name was taken.*link was not/);
  const expected = { isInPlace: true, content: Buffer.from('résumé.txt'), sharedWith: [ROBIN.login] };
  assert.deepEqual(box.look(`résumé (${id}).txt`), expected);
  assert.deepEqual(box.look('résumé.txt').content, NOTES);

  const plan = enterprise.named('plan.txt');
  for (const group of enterprise.groups) enterprise.invite(plan, group, 'editor');
  const grantees = () => enterprise.collaborationsOver(plan).map(({ grantee, role }) => [grantee.name, role]);
  await drive.act('plan.txt', 'vault');
  assert.deepEqual([plan.parent?.name, grantees()], ['Security vault 2', []]);
  await drive.act('plan.txt', 'restore');
  assert.deepEqual([plan.parent?.name, grantees()], ['Work', [['Finance', 'editor']]]);
});

test('links in mail lead to the enterprise’s own files only', async (box, drive) => {
  const { enterprise } = box;
  const old = (name: string, owner = DANA) =>
    enterprise.create('file', name, { content: NOTES, owner, at: daysAgo(400) });
  const [shared, direct, theirs] = [old('shared.txt'), old('direct.txt', SAM), old('theirs.txt', ROBIN)];
  shared.link = { token: 'ourtoken', access: 'open', effective: 'open' };
  theirs.link = { ...shared.link, token: 'theirtoken' };
  await drive.follow();
  const links = ['s/ourtoken', 's/theirtoken', 's/dead', `file/${direct.id}`].map((path) => `${box.origin}/${path}`);
  assert.deepEqual(await drive.mailLinks(links), ['direct.txt', 'shared.txt']);
  const file = await drive.file('shared.txt');
  const particulars = await drive.portal.api('GET', `/entities/${String(file.entityId)}/particulars`);
  const shown = JSON.stringify([file, particulars, await drive.portal.permissions(file.entityId)]);
  assert.match(shown, /"link_access":"open"/);
  assert.doesNotMatch(shown + (await drive.portal.log('box2')), /ourtoken/);
});
