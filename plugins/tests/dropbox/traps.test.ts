import assert from 'node:assert/strict';
import { eventually } from '../../../plugin-sdk/conformance/portal.ts';
import { driveTests, NOTES } from '../box/drive.ts';
import { DropboxStandIn } from './stand-in.ts';
import { daysAgo, homeOf, logged, tag } from './team.ts';

const test = driveTests('dropbox2', () => DropboxStandIn.start());

test('the connection test names a missing scope', async (dropbox, drive) => {
  dropbox.authorisation.withheld.add('files.content.read');
  await assert.rejects(drive.connect(), /lacks files\.content\.read/);
});

test('the actions and the streams go by the scopes and the plan', async (dropbox, drive) => {
  for (const scope of ['files.content.write', 'groups.read', 'sessions.list'])
    dropbox.authorisation.withheld.add(scope);
  dropbox.hasFileEvents = false;
  const { summary, actions, warnings } = await drive.connect();
  assert.deepEqual([summary, actions], ['Signed in to Acme', ['remove_link', 'remove_collaborator']]);
  assert.match(warnings.join(), /groups\.read.*sessions\.list.*files\.content\.write.*plan/);
  assert.equal((await drive.sync()).health, 'ok');
});

test('a read-only connection asks for no more, and its end raises an alert', async (dropbox, drive) => {
  const { actions, warnings } = await drive.connect({}, 'read_only');
  assert.deepEqual([actions, warnings], [[], []]);
  assert.doesNotMatch([...dropbox.authorisation.refreshTokens.values()].join(), /write|modify/);
  await drive.sync();
  dropbox.authorisation.refreshTokens.clear();
  dropbox.expireTokens();
  assert.match(await drive.alert(), /authorise the app again/);
});

test('members, aliases, groups, sign-ins, linked apps and file events are read', async (dropbox, drive) => {
  const { team } = dropbox;
  const [method, actor] = [{ login_method: tag('password') }, tag('user', { user: logged(team.dana) })];
  for (const days of [60, 3]) team.log('logins', 'login_success', { actor }, method, daysAgo(days));
  dropbox.linkedApps.set(team.sam, [{ app_id: 'dbaid:7', app_name: 'Diagrams', is_app_folder: false }]);
  dropbox.add('plan.txt', NOTES);
  await drive.follow();
  const failure = { ...method, error_details: { user_friendly_message: 'Wrong password' } };
  team.log('logins', 'login_fail', { context: logged(team.sam), origin: undefined }, failure);
  team.logEntry('file_download', team.named('plan.txt'), team.sam);
  dropbox.linkedApps.clear();
  dropbox.expireCursors();
  await drive.sync();

  assert.deepEqual(await drive.table('login', ['user', 'is_success', 'city']), [
    [team.dana.email, true, 'Leeds'],
    [team.sam.email, false, null],
  ]);
  const grants = await drive.table('oauth_grant', ['app_name', 'user', 'is_revoked']);
  assert.deepEqual(grants, [['Diagrams', team.sam.email, true]]);
  const events = await drive.fileEvents('plan.txt');
  assert.deepEqual(events.map(({ eventType }) => eventType).sort(), ['file_add', 'file_download']);
  assert.equal((await drive.person('group', { name: 'Finance' })).member_count, 4);
  assert.equal((await drive.person('user', { email: team.lee.email })).accounts[0]?.is_suspended, true);
  const dana = await drive.person('user', { email: team.dana.email });
  assert.deepEqual(dana.aliases, ['dana.alias@acme.example']);
  await drive.portal.api('POST', `/app_accounts/${String(dana.accounts[0]?.id)}/revoke_sessions`);
  assert.deepEqual(dropbox.endedSessions, [`web of ${team.dana.member}`]);
});

test('access through a folder is found and named, and a move is no deletion', async (dropbox, drive) => {
  const { team } = dropbox;
  const shares = [...team.members, team.robin].map((person) => ({ person, role: person.member ? 'editor' : 'viewer' }));
  const namespace = team.addNamespace('Deals', 'team_folder', shares);
  const terms = team.create('/terms.txt', { namespace, content: NOTES, invitees: ['new@partner.example'] });
  const old = team.create('/Board/Minutes/old.txt', { content: NOTES, at: daysAgo(400) });
  await drive.follow();
  assert.deepEqual(await drive.names(), ['terms.txt']);
  await assert.rejects(drive.act('terms.txt', 'remove_outsiders'), /comes from “Deals”/);
  assert.deepEqual(terms.invitees, []);
  await assert.rejects(drive.act('terms.txt', 'vault'), /team folder/);
  const rows = await drive.portal.permissions((await drive.file('terms.txt')).entityId);
  const flags = rows.map((row) => [row.email, row.canView, row.canEdit]);
  assert.deepEqual([flags.length, flags[0]], [6, [team.robin.email, true, false]]);
  assert.equal(rows.find(({ holder }) => holder === 'group')?.username, 'Finance');

  team.link(terms, dropbox.origin, team.sam);
  const url = team.link(team.named('Board'), dropbox.origin);
  await drive.sync();
  await drive.act('terms.txt', 'remove_public_link');
  assert.deepEqual(terms.links, []);
  await assert.rejects(drive.act('old.txt', 'remove_public_link'), /comes from “Board”/);
  team.unlink(team.named('Board'), url);
  await drive.sync();
  assert.equal((await drive.file('old.txt')).exposure, 'private');

  team.move(old, homeOf(team.sam), '/Archive/2020/old.txt');
  await drive.sync();
  const { owner_email, folder_name, isDeleted, entityId } = await drive.file('old.txt');
  assert.deepEqual([owner_email, folder_name, isDeleted], [team.sam.email, 'Dropbox/Archive/2020', false]);
  assert.doesNotMatch(JSON.stringify(await drive.listed(`/items/${String(entityId)}/history`)), /deleted/i);
  team.remove(team.named('Archive'));
  await drive.sync();
  assert.equal((await drive.file('old.txt')).isDeleted, true);
});

test('bad files, huge folders, suspended owners and outsiders’ folders hold nothing up', async (dropbox, drive) => {
  const { team } = dropbox;
  const theirs = team.addNamespace('Partner', 'shared_folder', [{ person: team.robin, role: 'owner' }]);
  team.create('/theirs.txt', { namespace: theirs, content: NOTES });
  homeOf(team.sam).isHuge = true;
  team.create('/A/B/deep.txt', { namespace: homeOf(team.sam), content: NOTES });
  team.create('/A/B/old.txt', { namespace: homeOf(team.sam), content: NOTES, at: daysAgo(400) });
  team.create('/left.txt', { namespace: homeOf(team.lee), content: NOTES });
  team.create('/notes.paper', { content: NOTES, download: 'export' });
  team.create('/restricted.txt', { content: NOTES, download: 'restricted' });
  await drive.follow();
  assert.deepEqual(await drive.table('file', ['name', 'verdict']), [
    ['deep.txt', 'clean'],
    ['left.txt', 'clean'],
    ['notes.paper', 'clean'],
    ['restricted.txt', 'not_scanned'],
  ]);
  await assert.rejects(drive.act('notes.paper', 'quarantine'), /no copy/);

  team.create('/broken.txt', { content: NOTES, download: 'broken' });
  dropbox.add('later.txt', NOTES);
  await drive.portal.startSync('dropbox2');
  await eventually(async () => {
    await drive.file('later.txt');
    assert.match(await drive.portal.log('dropbox2'), /files\/download with 500/);
  });
});

test('a restore survives lost answers and overwrites nothing, and a shared vault is passed over', async (dropbox, drive) => {
  const { team } = dropbox;
  for (const name of ['résumé 🙂.txt', 'plan.txt']) dropbox.add(name, Buffer.from(name));
  for (const audience of ['public', team.robin.email]) dropbox.share('résumé 🙂.txt', audience);
  team.link(team.create('/Security vault'), dropbox.origin);
  await drive.follow();
  const { entityId } = await drive.file('résumé 🙂.txt');
  dropbox.unanswered.add('files/delete_v2').add('files/upload');
  await drive.actAgain(entityId, 'quarantine');
  dropbox.add('résumé 🙂.txt', NOTES);
  assert.match((await drive.actAgain(entityId, 'restore')).note ?? '', /new file.*name was taken.*links were not/);
  const expected = { isInPlace: true, content: Buffer.from('résumé 🙂.txt'), sharedWith: [team.robin.email] };
  assert.deepEqual(dropbox.look('résumé 🙂 (restored).txt'), expected);
  assert.deepEqual(dropbox.look('résumé 🙂.txt').content, NOTES);

  await drive.act('plan.txt', 'vault');
  assert.equal(team.named('plan.txt').path, '/Security vault 2/plan.txt');
});

test('links in mail lead to the team’s own files only', async (dropbox, drive) => {
  const { team, origin } = dropbox;
  const namespace = team.addNamespace('Partner', 'shared_folder', [{ person: team.robin, role: 'owner' }]);
  const old = { content: NOTES, at: daysAgo(400) };
  const files = [team.create('/ours.txt', old), team.create('/theirs.txt', { ...old, namespace })];
  const links = files.map((file) => team.link(file, origin));
  team.events.length = 0;
  await drive.follow();
  assert.deepEqual(await drive.names(), []);
  assert.deepEqual(await drive.mailLinks([...links, `${origin}/s/dead`]), ['ours.txt']);
  const file = await drive.file('ours.txt');
  const particulars = await drive.portal.api('GET', `/entities/${String(file.entityId)}/particulars`);
  const shown = JSON.stringify([file, particulars, await drive.portal.permissions(file.entityId)]);
  assert.equal(file.exposure, 'public');
  assert.doesNotMatch(shown + (await drive.portal.log('dropbox2')), /linkkey/);
});
