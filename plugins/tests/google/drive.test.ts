import assert from 'node:assert/strict';
import { eventually, type Portal, type Row } from '../../../plugin-sdk/conformance/portal.ts';
import { Drive } from './drive.ts';
import { holderOf, type Item } from './files.ts';
import { Gmail } from './gmail.ts';
import { DANA, KEEPER, Refusal, SAM } from './google.ts';
import { copyOf, email, only, OUTSIDER, particulars, table, trials } from './trial.ts';

const APP = 'google_drive';
const content = Buffer.from('Notes from the meeting.');
const trial = trials(() => Drive.start());

const idOf = async (portal: Portal, name: string) => String(only(await portal.rows('file', [], { name })).entity_id);
const profile = async (portal: Portal, name: string) => portal.api('GET', `/entity/file/${await idOf(portal, name)}`);
const holders = ({ files }: Drive, item: Item) =>
  files
    .permissions(item)
    .map((one) => `${holderOf(one)} ${one.role}`)
    .sort();

async function connect(portal: Portal, drive: Drive): Promise<void> {
  await portal.connect(APP, drive.connection);
  assert.equal((await portal.sync(APP)).health, 'ok');
}

trial('the connection test names what is missing, and offers only what is left', async (portal, drive) => {
  drive.google.withheld.add('drive.readonly').add('admin.reports.audit.readonly').add('admin.directory.user.security');
  await assert.rejects(portal.connect(APP, drive.connection), /not delegated.*auth\/drive\.readonly/);
  drive.google.withheld.delete('drive.readonly');
  const { actions, warnings } = await portal.connect(APP, drive.form({ quarantine_user: '' }));
  assert.deepEqual(actions, ['vault', 'remove_link', 'remove_collaborator']);
  for (const loss of [
    /^Sign-ins.*audit\.readonly/m,
    /^OAuth grants.*user\.security/m,
    /quarantined: no quarantine account/,
  ]) {
    assert.match(warnings.join('\n'), loss);
  }
  assert.equal((await portal.sync(APP)).health, 'ok');

  await portal.useNewTenant();
  drive.google.withheld.clear();
  const readOnly = await portal.connect(APP, drive.form({ read_only: true }));
  assert.deepEqual([readOnly.actions, readOnly.warnings], [[], []]);
});

trial('sharing a folder finds the old files under it, and their access names it', async (portal, drive) => {
  const { files, work, google } = drive;
  google.hasEmptyPages = true;
  const more = { copyRequiresWriterPermission: true };
  const old = files.create('old.txt', files.create('Archive', work), {
    content,
    modifiedTime: '2020-01-01T00:00:00Z',
    more,
  });
  files.share(old, { type: 'group', role: 'writer', emailAddress: 'finance@acme.example' });
  await connect(portal, drive);
  assert.deepEqual(await portal.rows('file', []), []);

  drive.share('Work', 'public');
  await portal.sync(APP);
  const { entityId, exposure, folder_name, fileURL } = await profile(portal, 'old.txt');
  assert.deepEqual([exposure, folder_name, fileURL], ['public', 'My Drive/Work/Archive', null]);
  const columns = [
    'holder',
    'inherited_from',
    'canDownload',
    'canEdit',
    'canDelete',
    'usergroup_names',
    'usergroup_ids',
  ];
  assert.deepEqual(
    (await portal.permissions(entityId)).map((row) => columns.map((column) => row[column])),
    [
      ['anyone', 'Work', false, false, false, undefined, undefined],
      ['group', null, true, true, false, ['Finance'], ['g1']],
      ['user', null, true, true, true, undefined, undefined],
    ],
  );
  await assert.rejects(portal.act(entityId, 'remove_public_link'), /“Work”/);

  files.update(work, () => (work.grants = []));
  await portal.sync(APP);
  assert.equal((await profile(portal, 'old.txt')).exposure, 'internal');
});

trial('a file is deleted neither by losing a reader, nor by a new owner, nor by the trash', async (portal, drive) => {
  const { files, work } = drive;
  const create = (name: string) => files.create(name, work, { content });
  const [unshared, given, trashed] = [create('unshared.txt'), create('given.txt'), create('trashed.txt')];
  drive.share('unshared.txt', SAM);
  await connect(portal, drive);
  files.update(unshared, () => (unshared.grants = []));
  files.update(given, () => Object.assign(given, { owner: SAM, parent: files.root(SAM) }));
  files.update(trashed, () => (trashed.trashed = true));
  await portal.sync(APP);
  assert.deepEqual(await table(portal, 'file', ['name', 'owner', 'folder_name', 'exposure', 'is_deleted']), [
    ['given.txt', SAM, 'My Drive', 'private', false],
    ['trashed.txt', DANA, 'Trash', 'private', false],
    ['unshared.txt', DANA, 'My Drive/Work', 'private', false],
  ]);
  const downloads = drive.service.exchanges.filter(({ reply }) => reply.delivers?.includes('unshared.txt'));
  assert.equal(downloads.length, 1);
});

trial('a shared drive is read through a member, and a file leaves it for quarantine', async (portal, drive) => {
  const { files } = drive;
  const [team, orphan] = [files.create('Team', undefined), files.create('Orphan', undefined)];
  for (const one of [team, orphan]) files.share(one, { type: 'user', role: 'organizer', emailAddress: OUTSIDER });
  files.share(team, { type: 'group', role: 'organizer', emailAddress: 'finance@acme.example' });
  const plans = files.create('Plans', team);
  const plan = files.create('plan.txt', plans, { content });
  drive.share('plan.txt', 'public');
  const before = holders(drive, plan);
  await connect(portal, drive);
  assert.match(await portal.log(APP), /no active user is a member of the shared drive “Orphan”/);
  const id = await idOf(portal, 'plan.txt');
  assert.equal((await portal.permissions(id)).find((row) => row.email === OUTSIDER)?.inherited_from, 'Team');
  const { shared_drive, read_as } = await particulars(portal, APP, id);
  assert.deepEqual([shared_drive, read_as], ['Team', DANA]);

  only(drive.admin.groups).members = [SAM];
  await portal.act(id, 'quarantine');
  assert.deepEqual(holders(drive, plan), [`${KEEPER} owner`]);
  await portal.sync(APP);
  await portal.act(id, 'restore');
  assert.deepEqual([plan.parent, plan.owner, holders(drive, plan)], [plans, undefined, before]);
});

trial(
  'a quarantine that was cut short is finished, and a restore says what it could not keep',
  async (portal, drive) => {
    const { files, google } = drive;
    const folder = files.create('Brief', drive.work);
    const file = files.create('leak.txt', folder, { content });
    for (const audience of ['public', OUTSIDER]) drive.share('leak.txt', audience);
    files.share(file, { type: 'domain', role: 'commenter', domain: 'acme.example' });
    const before = holders(drive, file);
    await connect(portal, drive);
    const id = await idOf(portal, 'leak.txt');
    google.interfere = ({ request }) => {
      if (request.method === 'DELETE' && file.grants.length === 2) throw new Refusal(500, 'backendError');
    };
    await assert.rejects(portal.act(id, 'quarantine'), /backendError/);
    google.interfere = undefined;
    await portal.act(id, 'quarantine');
    assert.deepEqual([file.parent?.name, holders(drive, file)], ['Security quarantine', [`${KEEPER} owner`]]);

    drive.remove('Brief');
    google.interfere = ({ request }) => {
      if (request.body.includes(OUTSIDER))
        throw new Refusal(400, 'invalidSharingRequest', 'They have no Google account.');
    };
    const { note } = await portal.act(id, 'restore');
    assert.match(String(note), /Its folder is gone.*robin@partner\.example is not back.*no Google account/);
    assert.deepEqual(
      [file.parent, holders(drive, file)],
      [files.root(DANA), before.filter((one) => !one.startsWith(OUTSIDER))],
    );
  },
);

trial('native, flagged and labelled files are read, and what cannot be stops nothing', async (portal, drive) => {
  const create = (name: string, more: Partial<Item>) => drive.files.create(name, drive.work, { content, ...more });
  const native = (kind: string) => `application/vnd.google-apps.${kind}`;
  const broken = create('broken', { refusal: 'backendError' });
  create('doc', { mimeType: native('document'), labels: [{ id: 'L1', fields: { F1: { selection: ['c2'] } } }] });
  create('encrypted', { more: { clientEncryptionDetails: { encryptionState: 'encrypted' } } });
  create('flagged', { refusal: 'cannotDownloadAbusiveFile' });
  create('form', { mimeType: native('form') });
  create('huge sheet', { mimeType: native('spreadsheet'), refusal: 'exportSizeLimitExceeded' });
  create('shortcut', { mimeType: native('shortcut') });
  await portal.connect(APP, drive.connection);
  await eventually(async () => {
    assert.equal((await portal.rows('file', [])).length, 5);
    assert.match(await portal.log(APP), /500 backendError/);
  });
  broken.refusal = undefined;
  await portal.startSync(APP);
  await eventually(() => idOf(portal, 'broken'));
  await portal.sync(APP);
  assert.deepEqual(await table(portal, 'file', ['name', 'verdict']), [
    ['broken', 'clean'],
    ['doc', 'clean'],
    ['encrypted', 'not_scanned'],
    ['flagged', 'clean'],
    ['form', 'not_scanned'],
    ['huge sheet', 'not_scanned'],
  ]);
  assert.deepEqual((await profile(portal, 'doc')).labels, ['Sensitivity: Secret']);

  drive.google.isKeyDeleted = true;
  drive.expireTokens();
  await portal.startSync(APP);
  await eventually(async () => only(await portal.rows('event', [], { event_type: 'connection' })));
});

trial("links in mail lead to the organisation's files, and to no others", async (portal, drive) => {
  const { files } = drive;
  const old = { content, modifiedTime: '2020-01-01T00:00:00Z' };
  const [ours, sams] = [files.create('ours.txt', drive.work, old), files.create('sams.txt', files.root(SAM), old)];
  const theirs = files.create('theirs.txt', files.root(OUTSIDER), old);
  for (const name of ['sams.txt', 'theirs.txt']) drive.share(name, DANA);
  await connect(portal, drive);
  const gmail = await Gmail.start();
  try {
    const paths = [`file/d/${ours.id}/view?usp=sharing`, `open?id=${sams.id}`, `file/d/${theirs.id}`, 'drive/my-drive'];
    gmail.deliver(email('links', paths.map((path) => `https://drive.google.com/${path}`).join('\r\n')));
    await portal.connect('google_mail', gmail.connection);
    await portal.sync('google_mail');
    const { rows } = await portal.api<{ rows: Row[] }>(
      'GET',
      `/emails/${(await copyOf(portal, 'links')).id}/linked_files`,
    );
    assert.deepEqual(rows.map((row) => row.owner_email).sort(), [DANA, SAM]);
  } finally {
    await gmail.stop();
  }
});
