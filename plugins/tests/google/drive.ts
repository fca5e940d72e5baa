// The Drive and Drive Labels APIs.
import assert from 'node:assert/strict';
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import type { Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import { Admin } from './admin.ts';
import { Files, holderOf, permissionId, ROLES, sharedDriveOf, type Grant, type Item } from './files.ts';
import { ADMIN, bodyOf, DANA, DAY, found, Google, KEEPER, Refusal, type Call } from './google.ts';

const [READ, WRITE] = [['drive.readonly', 'drive'], ['drive']];
const CHOICES = [
  { id: 'c1', properties: { displayName: 'Open' } },
  { id: 'c2', properties: { displayName: 'Secret' } },
];
const LABEL = {
  id: 'L1',
  properties: { title: 'Sensitivity' },
  fields: [{ id: 'F1', selectionOptions: { choices: CHOICES } }],
};

const isOn = ({ query }: Call, name: string) => query.get(name) === 'true';

export class Drive implements StandIn {
  readonly kind = 'file';
  readonly google = new Google();
  readonly admin = new Admin(this.google);
  readonly service = this.google.service;
  readonly files = new Files(() => this.admin.groups);
  /** Dana's folder, where `add` puts things. */
  readonly work = this.files.create('Work', this.files.root(DANA));
  private epoch = 0;

  static async start(): Promise<Drive> {
    const drive = new Drive();
    drive.route();
    await drive.google.start();
    return drive;
  }

  get connection() {
    return this.form();
  }

  form = (values = {}) => this.google.form(['drive_url', 'labels_url'], { quarantine_user: KEEPER, ...values });

  add(name: string, content: Buffer, ageInDays = 0): void {
    this.files.create(name, this.work, { content, modifiedTime: new Date(Date.now() - ageInDays * DAY).toISOString() });
  }

  change(name: string, content: Buffer): void {
    this.files.update(this.files.named(name), (item) =>
      Object.assign(item, { content, modifiedTime: new Date().toISOString() }),
    );
  }

  share(name: string, audience: string): void {
    const holder = audience === 'public' ? { type: 'anyone' } : { type: 'user', emailAddress: audience };
    this.files.share(this.files.named(name), { ...holder, role: 'reader' });
  }

  remove = (name: string) => this.files.update(this.files.named(name), ({ id }) => this.files.items.delete(id));
  throttle = () => this.google.throttle();
  expireTokens = () => this.google.expireTokens();
  /** Drive's tokens are said to last, but it can refuse one all the same. */
  expireCursors = () => void this.epoch++;
  stop = () => this.service.stop();

  look(name: string): Look {
    const item = this.files.named(name);
    const sharedWith = this.files
      .permissions(item)
      .map(holderOf)
      .filter((holder) => !holder.endsWith('acme.example'));
    return { isInPlace: item.parent === this.work && item.owner === DANA, content: item.content, sharedWith };
  }

  /** What a user cannot see is not found. */
  private item(call: Call, least = 'reader', id = call.path[0]): Item {
    const item = id === 'root' ? this.files.root(call.user) : found(this.files.items.get(id ?? ''));
    if (isOn(call, 'useDomainAdminAccess')) return found(call.user === ADMIN && sharedDriveOf(item) === item && item);
    const needsFlag = sharedDriveOf(item) && !/\/(drives\/.*|export|listLabels)$/.test(call.request.url.pathname);
    assert.ok(!needsFlag || isOn(call, 'supportsAllDrives'), 'supportsAllDrives is missing');
    const role = found(this.files.roleOf(call.user, item));
    if (ROLES.indexOf(role) < ROLES.indexOf(least)) throw new Refusal(403, 'insufficientFilePermissions');
    return item;
  }

  private route(): void {
    const { files, google } = this;
    const on = (method: string, path: string, answer: (call: Call) => Reply) =>
      google.on(`${method} /drive/v3/${path}`, method === 'GET' ? READ : WRITE, answer);
    on('GET', 'changes/startPageToken', () => ({ json: { startPageToken: `${this.epoch}.${files.changes.length}` } }));
    on('GET', 'changes', (call) => this.changes(call));
    on('GET', 'drives', (call) => {
      assert.ok(isOn(call, 'useDomainAdminAccess') && call.user === ADMIN);
      const drives = [...files.items.values()].filter((item) => sharedDriveOf(item) === item);
      return google.page(
        call.query,
        'drives',
        drives.map(({ id, name }) => ({ id, name })),
      );
    });
    on('GET', 'drives/*', (call) => ({ json: { id: call.path[0], name: this.item(call).name } }));
    on('GET', 'files', (call) => this.list(call));
    on('GET', 'files/*', (call) => {
      if (call.query.get('alt') === 'media') return this.download(call, false);
      assert.ok(call.query.has('fields'), 'fields is missing');
      return { json: files.resource(call.user, this.item(call)) };
    });
    on('GET', 'files/*/export', (call) => this.download(call, true));
    on('GET', 'files/*/listLabels', (call) => google.page(call.query, 'labels', this.item(call).labels ?? []));
    on('GET', 'files/*/permissions', (call) => {
      const item = this.item(call);
      return google.page(call.query, 'permissions', files.permissions(item.owner ? this.item(call, 'writer') : item));
    });
    on('POST', 'files', (call) => {
      const { name, mimeType } = bodyOf<Item>(call);
      return { json: { id: files.create(name, files.root(call.user), { mimeType }).id } };
    });
    on('PATCH', 'files/*', (call) => this.move(call));
    on('POST', 'files/*/permissions', (call) => this.grant(call));
    on('DELETE', 'files/*/permissions/*', (call) => {
      const [item, id] = [this.item(call, 'writer'), call.path[1]];
      assert.notEqual(found(files.permissions(item).find((one) => one.id === id)).role, 'owner');
      const kept = item.grants.filter((grant) => permissionId(holderOf(grant)) !== id);
      if (kept.length === item.grants.length) throw new Refusal(403, 'cannotModifyInheritedPermission');
      files.update(item, () => (item.grants = kept));
      return { status: 204 };
    });
    google.on('GET /v2/labels', ['drive.admin.labels.readonly'], ({ query }) => google.page(query, 'labels', [LABEL]));
    google.on('GET /v2/labels/*', ['drive.admin.labels.readonly'], ({ path, query }) => ({
      json: found(path[0] === LABEL.id && query.get('view') === 'LABEL_VIEW_FULL' && LABEL),
    }));
  }

  /** The shared drive that a list is about, which only a member can read. */
  private extent(call: Call): Item | undefined {
    const id = call.query.get('driveId');
    assert.ok(!id || isOn(call, 'includeItemsFromAllDrives'));
    return id ? this.item(call, 'reader', id) : undefined;
  }

  private changes(call: Call): Reply {
    const [{ files }, drive] = [this, this.extent(call)];
    const [epoch, from = 0] = (call.query.get('pageToken') ?? '').split('.').map(Number);
    if (epoch !== this.epoch) throw new Refusal(400, 'invalid', 'Invalid Value');
    const to = Math.min(from + 3, files.changes.length);
    const changes = files.changes
      .slice(from, to)
      .filter(({ feeds }) => feeds.includes(drive?.id ?? call.user))
      .map(({ id }) => {
        const item = files.items.get(id);
        if (id === drive?.id) return { changeType: 'drive', driveId: id, removed: false };
        const file =
          item && sharedDriveOf(item) === drive && files.roleOf(call.user, item)
            ? files.resource(call.user, item)
            : undefined;
        return { changeType: 'file', fileId: id, removed: !file, file };
      });
    return { json: { changes, [to < files.changes.length ? 'nextPageToken' : 'newStartPageToken']: `${epoch}.${to}` } };
  }

  private list(call: Call): Reply {
    const [{ files }, drive] = [this, this.extent(call)];
    assert.equal(call.query.get('corpora'), drive ? 'drive' : null);
    const holds = (item: Item, term: string): boolean => {
      const value = /'([^']*)'/.exec(term)?.[1] ?? '';
      const tests: Record<string, boolean> = {
        'trashed = false': !files.resource(call.user, item).trashed,
        '? in owners': value === 'me' && item.owner === call.user,
        '? in parents': item.parent?.id === (value === 'root' ? files.root(call.user).id : value),
        'name = ?': item.name === value,
        'mimeType = ?': item.mimeType === value,
        'mimeType != ?': item.mimeType !== value,
        'modifiedTime > ?': Date.parse(item.modifiedTime) > Date.parse(value),
        'createdTime > ?': Date.parse(item.modifiedTime) > Date.parse(value),
      };
      return tests[term.replace(/'[^']*'/, '?')] ?? assert.fail(`unknown search: ${term}`);
    };
    const clauses =
      call.query
        .get('q')
        ?.split(' and ')
        .map((clause) => clause.replace(/^\((.*)\)$/, '$1').split(' or ')) ?? [];
    const listed = [...files.items.values()]
      .filter((item) => item.parent && sharedDriveOf(item) === drive && files.roleOf(call.user, item))
      .filter((item) => clauses.every((terms) => terms.some((term) => holds(item, term))));
    return this.google.page(
      call.query,
      'files',
      listed.map((item) => files.resource(call.user, item)),
    );
  }

  private download(call: Call, isExport: boolean): Reply {
    const { name, mimeType, content, refusal } = this.item(call);
    assert.equal(mimeType.startsWith('application/vnd.google-apps.'), isExport);
    const isWaived = refusal === 'cannotDownloadAbusiveFile' && isOn(call, 'acknowledgeAbuse');
    if (refusal && !isWaived) throw new Refusal(refusal === 'backendError' ? 500 : 403, refusal);
    return { body: content, delivers: [name] };
  }

  private move(call: Call): Reply {
    const item = this.item(call, 'writer');
    assert.equal(call.query.get('removeParents'), item.parent?.id, 'a file has one parent');
    const parent = this.item(call, 'writer', call.query.get('addParents') ?? '');
    if (!item.owner && parent.owner) this.item(call, 'organizer');
    this.files.update(item, () => Object.assign(item, { parent, owner: parent.owner && (item.owner ?? call.user) }));
    return { json: { id: item.id } };
  }

  private grant(call: Call): Reply {
    const [item, grant, notifies] = [
      this.item(call, 'writer'),
      bodyOf<Grant>(call),
      call.query.get('sendNotificationEmail'),
    ];
    if (grant.role !== 'owner') {
      assert.equal(
        notifies,
        grant.emailAddress ? 'false' : null,
        'it sends an email, or a parameter that is not allowed',
      );
      this.files.share(item, grant);
      return { json: { id: permissionId(holderOf(grant)) } };
    }
    assert.ok(
      isOn(call, 'transferOwnership') && notifies !== 'false' && item.owner === call.user,
      'no such transfer is allowed',
    );
    const owner = holderOf(grant);
    const grants = [
      ...item.grants.filter((old) => holderOf(old) !== owner),
      { type: 'user', role: 'writer', emailAddress: call.user },
    ];
    const parent = isOn(call, 'moveToNewOwnersRoot') ? this.files.root(owner) : item.parent;
    this.files.update(item, () => Object.assign(item, { owner, grants, parent }));
    return { json: { id: permissionId(owner) } };
  }
}
