import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Row } from '../../../plugin-sdk/conformance/portal.ts';
import { CARDS, connect, file, one, scene, sync, table } from './scene.ts';
import { ADMIN, BOT, DANA, GENERAL, ROBIN } from './workspace.ts';

scene('an old file that gains a public link is found, and the link is removed', async (slack, portal) => {
  const old = slack.workspace.upload('cards.txt', CARDS, {}, GENERAL, 400);
  slack.workspace.upload('recent.txt', 'Notes.');
  await connect(slack);
  assert.deepEqual(await table('file', 'name', 'exposure'), [['recent.txt', 'internal']]);

  old.public_url_shared = true;
  await sync();
  const profile = await file('cards.txt');
  assert.deepEqual([profile.exposure, profile.entity_security_result], ['public', 'dlp']);
  const particulars = await portal.api('GET', `/entities/${String(profile.entityId)}/particulars`);
  assert.doesNotMatch(JSON.stringify([profile, particulars, await portal.permissions(profile.entityId)]), /opensesame/);
  await portal.act(profile.entityId, 'remove_public_link');
  assert.deepEqual([old.public_url_shared, (await file('cards.txt')).exposure], [false, 'internal']);
});

scene("an outsider's access names its channel, and a restore goes back to each channel once", async (slack, portal) => {
  const { workspace } = slack;
  const shared = workspace.addChannel('partner', { is_ext_shared: true, members: [ADMIN, DANA, BOT, ROBIN] });
  workspace.post('', { channel: shared, files: [workspace.upload('prices.txt', 'Prices.').id] });
  await connect(slack);
  const { entityId, exposure } = await file('prices.txt');
  assert.equal(exposure, 'external');
  assert.match(JSON.stringify(await portal.permissions(entityId)), /robin@partner\.example/);
  await assert.rejects(portal.act(entityId, 'remove_outsiders'), /#partner/);

  await portal.act(entityId, 'quarantine');
  slack.losesAnswerTo = 'files.completeUploadExternal';
  await assert.rejects(portal.act(entityId, 'restore'), /502/);
  await portal.act(entityId, 'restore');
  const restored = workspace.files.filter(({ isDeleted }) => !isDeleted);
  const places = restored.map((each) => workspace.carriers(each).map(({ channel }) => channel));
  assert.deepEqual(places, [[GENERAL, shared]]);
  await sync();
  assert.equal((await file('prices.txt')).entityId, entityId);
});

scene('what cannot be downloaded is not called clean, stops nothing, and is never deleted', async (slack, portal) => {
  const { workspace } = slack;
  const refused = workspace.upload('refused.txt', CARDS, { isRefused: true });
  const elsewhere = await slack.service.listen(() => assert.fail("an external file's address was called"));
  workspace.upload('external.txt', '', { oddities: { is_external: true, url_private_download: elsewhere } });
  workspace.upload('misled.txt', 'Notes.', { oddities: { url_private_download: elsewhere } });
  workspace.upload('hidden.txt', 'Notes.', { oddities: { mode: 'hidden_by_limit' } });
  workspace.upload('huge.txt', 'Notes.', { oddities: { size: 5e9 } });
  workspace.upload('sound.txt', 'Notes.');
  await connect(slack);
  const unread = ['external', 'hidden', 'huge', 'misled', 'refused'].map((name) => [`${name}.txt`, 'not_scanned']);
  assert.deepEqual(await table('file', 'name', 'verdict'), [...unread, ['sound.txt', 'clean']]);
  await assert.rejects(portal.act((await file('refused.txt')).entityId, 'quarantine'), /no copy/);
  assert.equal(refused.isDeleted, undefined);
});

scene('a file behind a link in mail is scanned', async (slack, portal) => {
  const { id } = slack.workspace.upload('linked.txt', CARDS, {}, GENERAL, 400);
  await connect(slack);
  const links = [id, 'F0STRANGER1'].map((each) => `${slack.urls.site_url}/files/${DANA}/${each}/linked.txt`);
  const head = ['From: dana@acme.example', 'To: sam@acme.example', 'Subject: Have a look', ''];
  const eml = path.join(portal.server.data, 'links.eml');
  await writeFile(eml, [...head, ...links, ''].join('\r\n'));
  await portal.server.run('import', eml, '--tenant', portal.tenant, '--offline');
  await sync();
  const email = String((await one('email', [], {})).entity_id);
  const { rows } = await portal.api<{ rows: Row[] }>('GET', `/emails/${email}/linked_files`);
  const { entityId, entity_security_result } = await file('linked.txt');
  assert.deepEqual([rows.map((row) => row.entityId), entity_security_result], [[entityId], 'dlp']);
});
