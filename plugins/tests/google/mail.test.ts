import assert from 'node:assert/strict';
import { eventually, type Row } from '../../../plugin-sdk/conformance/portal.ts';
import { Gmail, gmailForm } from './gmail.ts';
import { DANA, DAY, Refusal, SAM, scopeUrl } from './google.ts';
import { copyOf, email, only, particulars, table, trials } from './trial.ts';

const APP = 'google_mail';
const trial = trials(() => Gmail.start());

trial('the connection test names what is missing, and offers only what is left', async (portal, { google }) => {
  google.withheld.add('gmail.readonly').add('mail').add('admin.directory.group.readonly');
  await assert.rejects(portal.connect(APP, gmailForm(google)), /not delegated.*auth\/gmail\.readonly/);
  google.withheld.delete('gmail.readonly');
  await assert.rejects(portal.connect(APP, gmailForm(google, { admin: 'no@acme.example' })), /no such user.*no@acme/);
  await assert.rejects(portal.connect(APP, gmailForm(google, { admin: DANA })), /Not Authorized/);
  const { summary, actions, warnings } = await portal.connect(APP, gmailForm(google));
  assert.deepEqual([summary, actions], ['Signed in; 3 mailboxes', ['junk']]);
  assert.match(
    warnings.join('\n'),
    /^Groups are not read.*group\.readonly.*\nMail cannot be quarantined.*mail\.google\.com.*$/,
  );
  assert.equal((await portal.sync(APP)).health, 'ok');
});

trial('a read-only connection asks for no token that could act', async (portal, gmail) => {
  gmail.deliver(email('kept'));
  const { actions, warnings } = await portal.connect(APP, gmailForm(gmail.google, { read_only: true }));
  assert.deepEqual([actions, warnings], [[], []]);
  await portal.sync(APP);
  await assert.rejects((await copyOf(portal, 'kept')).hold(true));
  const reading = ['admin.directory.group.readonly', 'admin.directory.user.readonly', 'gmail.readonly'];
  assert.deepEqual([...gmail.google.asked].sort(), reading.map(scopeUrl));
});

trial(
  'users, aliases and groups are read past empty pages, and kept up',
  async (portal, { google, admin, connection }) => {
    google.hasEmptyPages = true;
    await portal.connect(APP, connection);
    await portal.sync(APP);
    const profile = async (address: string) => {
      const { entity_id } = only(await portal.rows('user', [], { email: address }));
      return portal.api<{ aliases: string[]; groups: Row[]; accounts: Row[] }>(
        'GET',
        `/entity/user/${String(entity_id)}`,
      );
    };
    const dana = await profile(DANA);
    assert.deepEqual([dana.aliases, only(dana.groups).email], [['d.park@acme.example'], 'finance@acme.example']);
    assert.equal(only((await profile('lee@acme.example')).accounts).is_suspended, true);

    only(admin.groups).members = [DANA];
    await portal.sync(APP);
    assert.deepEqual([(await profile(SAM)).groups.length, (await profile(DANA)).groups.length], [0, 1]);
  },
);

trial('labels stand for folders; drafts and relabelled old mail are left out', async (portal, gmail) => {
  const old = gmail.deliver(email('old'), { at: Date.now() - 400 * DAY });
  gmail.deliver(email('draft'), { labelIds: ['DRAFT'] });
  gmail.deliver(email('spam'), { labelIds: ['SPAM'] });
  const invoice = gmail.deliver(email('invoice'), { labelIds: ['INBOX', 'CATEGORY_UPDATES'] });
  await portal.connect(APP, gmail.connection);
  await portal.sync(APP);
  gmail.relabel(old, ['Label_1'], []);
  gmail.relabel(invoice, ['Label_1', 'TRASH'], ['INBOX']);
  gmail.deliver(email('twin'), { user: SAM, id: invoice.id });
  await portal.sync(APP);
  assert.deepEqual(await table(portal, 'email', ['subject']), [['invoice'], ['spam'], ['twin']]);
  const [trashed, spam] = [await copyOf(portal, 'invoice'), await copyOf(portal, 'spam')];
  assert.deepEqual([trashed.copy.folder_name, spam.copy.folder_name], ['Trash', 'Spam']);
  const { labels, category } = await particulars(portal, APP, trashed.id);
  assert.deepEqual([labels, category], [['Invoices', 'TRASH'], 'updates']);
});

trial('one bad message or mailbox stops nothing else, and a dead key raises an event', async (portal, gmail) => {
  const [bad] = [gmail.deliver(email('bad')), gmail.deliver(email('good'))];
  gmail.disabled.add(SAM);
  gmail.google.interfere = ({ path }) => {
    if (path[0] === bad.id) throw new Refusal(400, 'failedPrecondition', 'Precondition check failed.');
  };
  await portal.connect(APP, gmail.connection);
  await eventually(async () => {
    assert.deepEqual(await table(portal, 'email', ['subject']), [['good']]);
    assert.match(await portal.log(APP), /Precondition check failed/);
  });
  gmail.google.interfere = undefined;
  const stopped = only((await portal.sync(APP)).streams.filter(({ error }) => error));
  assert.match(`${stopped.label}: ${stopped.error}`, /^sam@.*Mail service not enabled/);
  await eventually(() => copyOf(portal, 'bad'));
  assert.deepEqual(await portal.rows('event', [], { event_type: 'connection' }), []);

  gmail.google.isKeyDeleted = true;
  gmail.expireTokens();
  await portal.startSync(APP);
  const { summary } = await eventually(async () =>
    only(await portal.rows('event', ['summary'], { event_type: 'connection' })),
  );
  assert.match(String(summary), /the key has been deleted/);
});

trial('a restore keeps the thread and the labels that remain, and is not fooled by a twin', async (portal, gmail) => {
  const first = gmail.deliver(email('first', 'Another text.', '<same@partner.example>'));
  const raw = email('reply', undefined, '<same@partner.example>');
  gmail.labels.push({ id: 'Label_2', name: 'Soon deleted' });
  gmail.deliver(raw, { threadId: first.threadId, labelIds: ['INBOX', 'UNREAD', 'Label_1', 'Label_2'] });
  await portal.connect(APP, gmail.connection);
  await portal.sync(APP);
  const { hold } = await copyOf(portal, 'reply');
  await hold(true);
  assert.deepEqual(gmail.named('reply'), []);

  gmail.labels.pop();
  gmail.losesAnswer = true;
  await assert.rejects(hold(false), /backendError/);
  await hold(false);
  const back = only(gmail.named('reply'));
  assert.deepEqual([back.raw, back.threadId, back.labelIds], [raw, first.threadId, ['INBOX', 'UNREAD', 'Label_1']]);
});

trial('large mail is restored by upload', async (portal, gmail) => {
  const raw = Buffer.concat([email('large'), Buffer.from(`${' '.repeat(998)}\r\n`.repeat(4000))]);
  gmail.deliver(raw);
  await portal.connect(APP, gmail.connection);
  await portal.sync(APP);
  const { hold } = await copyOf(portal, 'large');
  await hold(true);
  await hold(false);
  assert.ok(only(gmail.named('large')).raw.equals(raw));
});

trial("a policy moves mail to Spam, and only Google's own authentication results count", async (portal, gmail) => {
  await portal.connect(APP, gmail.connection);
  const rules = [{ name: 'Leaks', conditions: [{ type: 'verdict', any_of: ['dlp'] }], actions: [{ type: 'junk' }] }];
  await portal.api('POST', '/protection/policies', {
    app_id: APP,
    name: 'Everyone',
    mode: 'protect',
    rules,
    not_scanned: 'deliver',
  });
  await portal.sync(APP);
  gmail.deliver(email('leak', 'Card numbers: 4111 1111 1111 1111, 5555 5555 5555 4444 and 3782 822463 10005.'));
  for (const server of ['mx.google.com', 'mx.partner.example']) {
    gmail.deliver(
      Buffer.concat([
        Buffer.from(`Authentication-Results: ${server}; dmarc=fail header.from=partner.example\r\n`),
        email(server),
      ]),
    );
  }
  await portal.sync(APP);
  assert.deepEqual(only(gmail.named('leak')).labelIds, ['UNREAD', 'SPAM']);
  const failsDmarc = async (subject: string) => {
    const { id } = await copyOf(portal, subject);
    return /dmarc_fail/.test(
      JSON.stringify(await portal.api('GET', `/sql_queries/common/scan_details?entity_id=${id}`)),
    );
  };
  assert.deepEqual([await failsDmarc('mx.google.com'), await failsDmarc('mx.partner.example')], [true, false]);
});
