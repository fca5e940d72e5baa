import assert from 'node:assert/strict';
import { CARDS, connect, message, scene, sharedPortal, sync, table } from './scene.ts';
import { ADMIN, BOT, DANA, ROBIN } from './workspace.ts';

async function bodies(): Promise<unknown[]> {
  const read = async (id: unknown) => (await sharedPortal().api('GET', `/messages/${String(id)}/text`)).text;
  return (await Promise.all((await table('message', 'entity_id')).flat().map(read))).sort();
}

scene('markup becomes text, and blocks and attachments are read', async (slack) => {
  slack.workspace.post('see <https://partner.example/?a=1&amp;b=2|the plan> in <#C1|sales>, <!here> 1 &lt; 2');
  slack.workspace.post('order', {
    blocks: [{ type: 'section', fields: [{ type: 'mrkdwn', text: 'in a block' }] }],
    attachments: [{ title: 'order', fields: [{ value: 'in an attachment' }] }],
  });
  await connect(slack);
  assert.deepEqual(await bodies(), [
    'order\nin a block\nin an attachment',
    'see the plan (https://partner.example/?a=1&b=2) in #sales, @here 1 < 2',
  ]);
});

scene('each channel has its exposure, and the bot joins only if it may', async (slack) => {
  const { workspace } = slack;
  const shared = workspace.addChannel('partner', { is_ext_shared: true, members: [DANA, ROBIN, BOT] });
  const invited = workspace.addChannel('finance', { is_private: true });
  workspace.post('from-outside', { channel: shared, user: ROBIN });
  workspace.post('among-us', { channel: invited });
  workspace.post('to-all', { channel: workspace.addChannel('news') });
  workspace.post('not-joined');
  workspace.post('not-invited', { channel: workspace.addChannel('board', { is_private: true, members: [DANA] }) });
  await connect(slack, slack.form('oauth', { joins_channels: false }));
  const [read, exposure] = [
    ['among-us', 'from-outside', 'to-all'],
    async (body: string) => (await message(body)).exposure,
  ];
  assert.deepEqual(await bodies(), read);
  assert.deepEqual(await Promise.all(read.map(exposure)), ['private', 'external', 'internal']);
  assert.match(JSON.stringify(await message('from-outside')), /robin@partner\.example/);

  Object.assign(workspace.channel(invited) ?? {}, { is_ext_shared: true });
  await sync();
  await sync();
  assert.equal(await exposure('among-us'), 'external');
});

scene('replies to an old thread are found, edited and deleted, by the admin if bots may not', async (slack) => {
  const { workspace } = slack;
  workspace.botsMayReadThreads = false;
  const parent = workspace.post('old-parent', {}, 100);
  const reply = (text: string, ageInDays = 0) => workspace.post(text, { thread_ts: parent.ts }, ageInDays);
  reply('old-reply', 99);
  const [edited, deleted] = [reply('to-edit', 2), reply('to-delete', 1)];
  await connect(slack);
  assert.deepEqual(await bodies(), ['to-delete', 'to-edit']);

  workspace.edit(edited, `to-edit ${CARDS}`);
  await sync();
  assert.equal((await message('to-edit')).entity_security_result, 'dlp');

  workspace.delete(deleted);
  reply('new-reply');
  await sync();
  assert.equal((await message('to-delete')).isDeleted, true);
  assert.equal((await message('new-reply')).isDeleted, false);
});

scene('a backfill and a burst beyond what one poll reads lose nothing', async (slack) => {
  const { workspace } = slack;
  slack.hasEmptyPages = true;
  // One poll reads twenty pages. Announcements fill them without being scanned.
  const fill = (ageInDays: number) =>
    Array.from({ length: 64 }, () => workspace.post('joined', { subtype: 'channel_join' }, ageInDays));
  workspace.post('too-old', {}, 40);
  workspace.post('its-reply', { thread_ts: workspace.post('backfilled', {}, 20).ts }, 19);
  fill(10);
  await connect(slack);
  workspace.post('in-the-burst');
  fill(0);
  await sync();
  assert.deepEqual(await bodies(), ['backfilled', 'in-the-burst', 'its-reply']);
});

scene('a reply is restored to its thread once, and mentions nobody', async (slack, portal) => {
  const { workspace } = slack;
  const [parent, text] = [workspace.post('parent'), 'reply &lt;!channel&gt;'];
  workspace.post(text, { thread_ts: parent.ts });
  await connect(slack);
  const { entityId } = await message('reply');
  await portal.act(entityId, 'tombstone');
  slack.losesAnswerTo = 'chat.postMessage';
  await assert.rejects(portal.act(entityId, 'restore'), /502/);
  await portal.act(entityId, 'restore');
  const [notice, restored, ...more] = workspace.repliesTo(parent);
  assert.match(notice?.text ?? '', /security policy/);
  assert.deepEqual([restored?.text, restored?.user, more], [text, BOT, []]);
  assert.match(JSON.stringify(restored?.attachments), /Dana Reed/);
  await sync();
  assert.deepEqual(await bodies(), ['parent', 'reply <!channel>']);
});

scene("a thread's parent can be removed, and a refusal names its cause", async (slack, portal) => {
  const { workspace } = slack;
  workspace.post('stays', { thread_ts: workspace.post('parent').ts });
  const channel = workspace.addChannel('board', { is_private: true, members: [DANA, BOT] });
  workspace.post('unseen', { channel });
  await connect(slack);
  await portal.act((await message('parent')).entityId, 'tombstone');
  assert.deepEqual([slack.look('parent').isInPlace, slack.look('stays').isInPlace], [false, true]);

  const { entityId } = await message('unseen');
  await assert.rejects(portal.act(entityId, 'tombstone'), /admin who connected Slack is not in its channel/);
  workspace.channel(channel)?.members.push(ADMIN);
  workspace.adminsMayDelete = false;
  await assert.rejects(portal.act(entityId, 'tombstone'), /cant_delete_message/);
});
