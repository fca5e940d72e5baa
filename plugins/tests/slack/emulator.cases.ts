// A cross-check against an imitation of Slack that others wrote. It lets nobody delete another's message.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { test } from 'node:test';
import { createEmulator } from 'emulate';
import { eventually } from '../../../plugin-sdk/conformance/portal.ts';
import { CARDS, file, message, sharedPortal, sync } from './scene.ts';
import type { Json } from './workspace.ts';

const [bot_token, admin_token] = ['xoxb-of-the-emulator', 'xoxp-of-the-emulator'];

const SEED = {
  tokens: { [bot_token]: { login: 'postern' }, [admin_token]: { login: 'dana' } },
  slack: {
    users: [{ name: 'postern' }, { name: 'dana', email: 'dana@acme.example', is_admin: true }],
    channels: [{ name: 'sales' }],
  },
};

/** Left to itself it would write `localhost` into its links. Fails if another process takes the port meanwhile. */
async function startEmulator() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return createEmulator({ service: 'slack', port, baseUrl: `http://127.0.0.1:${port}`, seed: SEED });
}

void test('it syncs, removes and restores against the npm package emulate', async (context) => {
  const [portal, emulator] = [sharedPortal(), await eventually(startEmulator)];
  context.after(() => emulator.close());
  const { url } = emulator;
  const headers = { authorization: `Bearer ${admin_token}` };
  async function call<T = Record<string, string>>(method: string, args: Record<string, string> = {}): Promise<T> {
    const reply = await fetch(`${url}/api/${method}`, { method: 'POST', headers, body: new URLSearchParams(args) });
    const json = (await reply.json()) as Json;
    assert.equal(json.ok, true, `${method}: ${JSON.stringify(json)}`);
    return json as T;
  }
  const { channels } = await call<{ channels: { id: string; name: string }[] }>('conversations.list');
  const channel = channels.find(({ name }) => name === 'sales')?.id ?? '';
  const { ts = '' } = await call('chat.postMessage', { channel, text: 'parent' });
  await call('chat.postMessage', { channel, text: 'reply', thread_ts: ts });
  const slot = await call('files.getUploadURLExternal', { filename: 'cards.txt', length: String(CARDS.length) });
  await fetch(slot.upload_url ?? '', { method: 'POST', body: CARDS });
  await call('files.completeUploadExternal', { files: JSON.stringify([{ id: slot.file_id }]), channel_id: channel });

  await portal.useNewTenant();
  const urls = { site_url: url, files_url: url, downloads_url: url, audit_url: url };
  await portal.connect('slack', {
    credential: 'tokens',
    values: { ...urls, bot_token, admin_token },
    backfill_days: 1,
  });
  await sync();
  assert.match(JSON.stringify(await message('reply')), /dana@acme\.example/);
  await call('chat.update', { channel, ts, text: `parent ${CARDS}` });
  await call('chat.postMessage', { channel, text: `leak ${CARDS}` });
  await sync();
  assert.equal((await message('parent')).entity_security_result, 'dlp');

  const history = async () => JSON.stringify(await call('conversations.history', { channel }));
  for (const [look, hold, sign] of [
    [() => message('leak'), 'tombstone', 'leak Card'],
    [() => file('cards.txt'), 'quarantine', 'cards.txt'],
  ] as const) {
    const { entityId, entity_security_result } = await look();
    assert.equal(entity_security_result, 'dlp');
    await portal.act(entityId, hold);
    assert.ok(!(await history()).includes(sign));
    await portal.act(entityId, 'restore');
    assert.ok((await history()).includes(sign));
    await sync();
    assert.equal((await look()).entityId, entityId);
  }
});
