// What Google Drive holds: files, folders, who can reach them, and the log of changes.
import { createHash } from 'node:crypto';
import { found } from './google.ts';

export const FOLDER = 'application/vnd.google-apps.folder';
export const ROLES = ['reader', 'commenter', 'writer', 'fileOrganizer', 'organizer', 'owner'];

export interface Grant {
  type: string;
  role: string;
  emailAddress?: string;
  domain?: string;
}

/** A file, a folder, a user's root or a shared drive. */
export interface Item {
  id: string;
  name: string;
  mimeType: string;
  parent?: Item;
  /** None in a shared drive. */
  owner?: string;
  content?: Buffer;
  modifiedTime: string;
  grants: Grant[];
  trashed?: boolean;
  /** The reason with which a download is refused. */
  refusal?: string;
  labels?: object[];
  /** Further fields of its resource. */
  more?: object;
}

export const holderOf = ({ emailAddress, domain }: Omit<Grant, 'type' | 'role'>) => emailAddress ?? domain ?? 'public';

export const permissionId = (holder: string) =>
  holder === 'public' ? 'anyoneWithLink' : createHash('sha256').update(holder).digest('hex').slice(0, 20);

/** The item, and then all that is above it. */
export const lineage = (item: Item): Item[] => [item, ...(item.parent ? lineage(item.parent) : [])];

export const sharedDriveOf = (item: Item) => (item.owner ? undefined : lineage(item).at(-1));

const best = (roles: string[]) => ROLES.findLast((role) => roles.includes(role));

export class Files {
  readonly items = new Map<string, Item>();
  /** Each entry names the feeds that have it: users' addresses and shared drives' ids. */
  readonly changes: { id: string; feeds: string[] }[] = [];
  private count = 0;
  private readonly groups: () => { email: string; name: string; members: string[] }[];

  constructor(groups: Files['groups']) {
    this.groups = groups;
  }

  root(user: string): Item {
    const id = `root-${permissionId(user)}`;
    return this.items.get(id) ?? this.put({ id, name: 'My Drive', mimeType: FOLDER, owner: user });
  }

  create(name: string, parent: Item | undefined, more: Partial<Item> = {}): Item {
    const mimeType = more.content ? 'text/plain' : FOLDER;
    const item = this.put({
      id: `1Fi_le-${1000 + ++this.count}`,
      name,
      mimeType,
      parent,
      owner: parent?.owner,
      ...more,
    });
    this.update(item, () => undefined);
    return item;
  }

  named(name: string): Item {
    return found([...this.items.values()].find((item) => item.name === name));
  }

  /** Logs it for whoever could see it before or can now, but logs nothing for what is inside a folder. */
  update(item: Item, change: (item: Item) => unknown): void {
    const before = this.feedsOf(item);
    change(item);
    this.changes.push({ id: item.id, feeds: [...before, ...this.feedsOf(item)] });
  }

  share(item: Item, grant: Grant): void {
    this.update(item, () => (item.grants = [...item.grants.filter((old) => holderOf(old) !== holderOf(grant)), grant]));
  }

  /** One for each holder, whatever the ways in which they have access. */
  permissions(item: Item) {
    const drive = sharedDriveOf(item);
    const sources = lineage(item).flatMap((from) => {
      const isOwnersFolder = from !== item && from.owner === item.owner;
      const role = from === item ? 'owner' : 'writer';
      const owner = from.owner && !isOwnersFolder ? [{ type: 'user', role, emailAddress: from.owner }] : [];
      return [...owner, ...from.grants].map((grant: Grant) => ({ from, grant }));
    });
    return [...Map.groupBy(sources, ({ grant }) => holderOf(grant))].map(([holder, ways]) => ({
      ...ways[0]?.grant,
      id: permissionId(holder),
      role: best(ways.map(({ grant }) => grant.role)),
      displayName: this.groups().find(({ email }) => email === holder)?.name,
      permissionDetails: ways.map(({ from, grant }) => ({
        permissionType: from === drive ? 'member' : 'file',
        role: grant.role,
        inherited: from !== item,
        inheritedFrom: drive && from !== item ? from.id : undefined,
      })),
    }));
  }

  roleOf(user: string, item: Item): string | undefined {
    const groups = this.groups().filter(({ members }) => members.includes(user));
    const names = [user, user.split('@')[1], 'public', ...groups.map(({ email }) => email)];
    return best(this.permissions(item).flatMap((one) => (names.includes(holderOf(one)) ? (one.role ?? []) : [])));
  }

  resource(user: string, item: Item) {
    const { id, name, mimeType, parent, owner, content, modifiedTime } = item;
    const isStored = content && !mimeType.startsWith('application/vnd.google-apps.');
    const permissionIds = this.permissions(item).map((permission) => permission.id);
    return {
      ...{ id, name, mimeType, modifiedTime, createdTime: modifiedTime, driveId: sharedDriveOf(item)?.id },
      parents: parent && this.roleOf(user, parent) ? [parent.id] : undefined,
      trashed: lineage(item).some(({ trashed }) => trashed),
      webViewLink: `https://drive.google.example/file/d/${id}/view`,
      capabilities: { canMoveItemOutOfDrive: ['owner', 'organizer'].includes(this.roleOf(user, item) ?? '') },
      version: String(this.changes.length),
      ...(owner && { owners: [{ emailAddress: owner, permissionId: permissionId(owner) }], ownedByMe: owner === user }),
      ...(owner && { shared: permissionIds.length > 1, permissionIds }),
      ...(isStored && {
        size: String(content.length),
        sha256Checksum: createHash('sha256').update(content).digest('hex'),
      }),
      ...item.more,
    };
  }

  private put(fields: Omit<Item, 'grants' | 'modifiedTime'>): Item {
    const item = { grants: [], modifiedTime: new Date().toISOString(), ...fields };
    this.items.set(item.id, item);
    return item;
  }

  private feedsOf(item: Item): string[] {
    const drive = sharedDriveOf(item);
    return drive ? [drive.id] : this.permissions(item).map(holderOf);
  }
}
