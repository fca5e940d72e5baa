// Gmail as the npm package `emulate` imitates it. That has no delegation, directory or profile, which stay ours.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createEmulator } from 'emulate';
import { Portal } from '../../../plugin-sdk/conformance/portal.ts';
import { Admin } from './admin.ts';
import { gmailForm } from './gmail.ts';
import { DANA, Google } from './google.ts';
import { copyOf, email, only, table } from './trial.ts';

const APP = 'google_mail';

interface Answer {
  id: string;
  raw: string;
  labelIds: string[];
  historyId: string;
  messages: { id: string }[];
}

void test('Gmail syncs, quarantines and restores against emulate', async (context) => {
  const seed = { tokens: { dana: { login: DANA } }, google: { users: [{ email: DANA }] } };
  const emulator = await createEmulator({ service: 'google', port: 0, hostname: '127.0.0.1', seed });
  context.after(() => emulator.close());
  const origin = `http://127.0.0.1:${new URL(emulator.url).port}`;
  const headers = { authorization: 'Bearer dana', 'content-type': 'application/json' };
  const asDana = async (method: string, path: string, body?: object) => {
    const reply = await fetch(`${origin}/gmail/v1/users/me/${path}`, { method, headers, body: JSON.stringify(body) });
    assert.ok(reply.ok, path);
    return JSON.parse((await reply.text()) || '{}') as Answer;
  };
  const deliver = (subject: string) =>
    asDana('POST', 'messages', { raw: email(subject).toString('base64url'), labelIds: ['INBOX', 'UNREAD'] });

  const google = new Google();
  new Admin(google);
  for (const user of google.users) user.isMailboxSetup = user.primaryEmail === DANA;
  await google.start();
  context.after(() => google.service.stop());
  const gmail_url = await google.service.listen(async ({ method, url, body }) => {
    if (url.pathname.endsWith('/profile'))
      return { json: { historyId: (await asDana('GET', 'history?startHistoryId=0')).historyId } };
    if (url.searchParams.has('maxResults')) url.searchParams.set('maxResults', '2');
    const reply = await fetch(origin + url.pathname + url.search, {
      method,
      headers,
      body: body.toString() || undefined,
    });
    return { status: reply.status, body: await reply.text() };
  });
  const portal = await Portal.start();
  context.after(() => portal.stop());

  const [moved, deleted] = [await deliver('moved'), await deliver('deleted'), await deliver('held')];
  await portal.connect(APP, gmailForm(google, { gmail_url }));
  await portal.sync(APP);
  await deliver('new');
  await asDana('POST', `messages/${moved.id}/trash`);
  await asDana('DELETE', `messages/${deleted.id}`);
  await portal.sync(APP);
  assert.equal((await copyOf(portal, 'moved')).copy.folder_name, 'Trash');
  assert.equal((await copyOf(portal, 'deleted')).copy.state, 'gone');

  const { hold } = await copyOf(portal, 'held');
  const listHeld = async () => (await asDana('GET', 'messages?includeSpamTrash=true&q=subject:held')).messages;
  await hold(true);
  assert.deepEqual(await listHeld(), []);
  await portal.sync(APP);
  await hold(false);
  const { raw, labelIds } = await asDana('GET', `messages/${only(await listHeld()).id}?format=raw`);
  assert.deepEqual([Buffer.from(raw, 'base64url'), labelIds.sort()], [email('held'), ['INBOX', 'UNREAD']]);
  assert.equal((await portal.sync(APP)).health, 'ok');
  assert.deepEqual(await table(portal, 'email', ['subject']), [['deleted'], ['held'], ['moved'], ['new']]);
  assert.deepEqual(google.service.faults, []);
});
