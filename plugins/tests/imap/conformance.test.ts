import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { describe, test } from 'node:test';
import { Portal, type Row } from '../../../plugin-sdk/conformance/portal.ts';
import { conformance } from '../../../plugin-sdk/conformance/suite.ts';
import { ARCHIVE, HOME, startMailbox } from './stand-in.ts';

const isMissing = !existsSync('/usr/lib/dovecot/imap');
if (isMissing && process.env.CI === 'true') throw new Error('dovecot-imapd is not installed');

void describe('against Dovecot', { skip: isMissing && 'dovecot-imapd is not installed' }, () => {
  conformance({ app: 'imap', start: startMailbox });

  void test('messages that cross between two folders stay one copy each', async (context) => {
    const mailbox = await startMailbox();
    context.after(() => mailbox.stop());
    const portal = await Portal.start();
    context.after(() => portal.stop());
    for (const name of ['a', 'b']) await mailbox.add(name, Buffer.from(`Subject: ${name}\r\n\r\nHello.\r\n`));
    await mailbox.change('a', Buffer.of());
    await portal.connect('imap', mailbox.connection);
    await portal.sync('imap');

    await mailbox.run(`SELECT ${ARCHIVE}`, `MOVE 1 ${HOME}`);
    await mailbox.change('b', Buffer.of());
    // One stream is held up, so the other, on several pages, meets a message that is not yet reported as gone.
    mailbox.throttle(4);
    await portal.sync('imap');
    const places = (await portal.rows('email', ['subject', 'folder_name'])).map((row: Row) => [
      row.subject,
      row.folder_name,
    ]);
    assert.deepEqual(places.sort(), [
      ['a', HOME],
      ['b', ARCHIVE],
    ]);
  });
});
