// What a Box enterprise holds, and the events that changing it leaves.
import assert from 'node:assert/strict';

export type Json = Record<string, unknown>;

export interface User {
  id: string;
  name: string;
  login: string;
  aliases?: string[];
  /** Whether the enterprise manages them. */
  isManaged?: boolean;
  isInactive?: boolean;
}

export interface Group {
  id: string;
  name: string;
  members: User[];
}

export interface Item {
  type: 'file' | 'folder';
  id: string;
  name: string;
  owner: User;
  /** None in its owner's root. */
  parent?: Item;
  at: Date;
  etag: number;
  version: string;
  content: Buffer;
  isTrashed?: boolean;
  link?: { token: string; access: string; effective: string };
  classification?: string;
  /** How a download is answered, if not with the content. */
  download?: 'blocked' | 'not_ready' | 'broken';
}

export interface Collaboration {
  id: string;
  item: Item;
  grantee: User | Group;
  role: string;
  isPending?: boolean;
}

export const DANA: User = {
  id: '11',
  name: 'Dana Reyes',
  login: 'dana@acme.example',
  aliases: ['d.reyes@acme.example'],
  isManaged: true,
};
export const SAM: User = { id: '12', name: 'Sam Okafor', login: 'sam@acme.example', isManaged: true };
export const ROBIN: User = { id: '90', name: 'Robin Ash', login: 'robin@partner.example' };
export const SERVICE_ACCOUNT: User = { id: '5', name: 'Postern', login: 'automation@boxdevedition.example' };
export const UNKNOWN_USER: User = { id: '2', name: 'Unknown User', login: '' };

/** As Box writes it: with an offset. */
export const timeOf = (at: Date) => `${new Date(at.getTime() - 8 * 3_600_000).toISOString().slice(0, 19)}-08:00`;
export const miniUser = ({ id, name, login }: User) => ({ type: 'user', id, name, login });
export const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);

export class Enterprise {
  readonly users: User[] = [
    DANA,
    SAM,
    { id: '13', name: 'Lee Moss', login: 'lee@acme.example', isManaged: true, isInactive: true },
    { id: '14', name: 'Kim Vale', login: 'kim@acme.example', isManaged: true },
    ROBIN,
  ];
  readonly groups: Group[] = [{ id: '70', name: 'Finance', members: this.users.filter((user) => user.isManaged) }];
  items: Item[] = [];
  collaborations: Collaboration[] = [];
  readonly events: { at: Date; json: Json }[] = [];
  /** Set while a request of the app's is being answered. */
  isAppActing = false;
  private lastId = 1000;

  nextId(): string {
    return String(++this.lastId);
  }

  log(type: string, actor: User, source: Json, more: Json = {}, at = new Date()): void {
    const json = {
      type: 'event',
      event_id: crypto.randomUUID(),
      event_type: type,
      created_at: timeOf(at),
      created_by: miniUser(actor),
      action_by: this.isAppActing ? miniUser(SERVICE_ACCOUNT) : null,
      ip_address: '203.0.113.7',
      session_id: null,
      source,
      ...more,
    };
    this.events.push({ at, json });
  }

  logItem(type: string, item: Item, at?: Date): void {
    const name = type.startsWith('COLLABORATION')
      ? { [`${item.type}_id`]: item.id, [`${item.type}_name`]: item.name }
      : { item_type: item.type, item_id: item.id, item_name: item.name };
    this.log(type, item.owner, { ...name, owned_by: miniUser(item.owner) }, {}, at);
  }

  create(type: Item['type'], name: string, more: Partial<Item> = {}): Item {
    const [id, owner] = [this.nextId(), more.parent?.owner ?? DANA];
    const item = { type, id, name, owner, at: new Date(), etag: 0, version: id, content: Buffer.alloc(0), ...more };
    this.items.push(item);
    this.logItem('UPLOAD', item, item.at);
    return item;
  }

  named(name: string): Item {
    return this.items.findLast((item) => item.name === name) ?? assert.fail(`Box has no ${name}`);
  }

  /** From the item itself upwards. */
  lineage(item: Item): Item[] {
    return item.parent ? [item, ...this.lineage(item.parent)] : [item];
  }

  collaborationsOver(item: Item): Collaboration[] {
    return this.collaborations.filter((one) => this.lineage(item).includes(one.item));
  }

  canSee(user: User, item: Item): boolean {
    return item.owner === user || this.collaborationsOver(item).some((one) => one.grantee === user && !one.isPending);
  }

  update(event: string, item: Item, changes: Partial<Item>): void {
    Object.assign(item, changes, { etag: item.etag + 1 });
    this.logItem(event, item);
  }

  /** Whoever owns a folder owns all that is in it. */
  move(item: Item, parent?: Item): void {
    const owner = parent?.owner ?? item.owner;
    for (const inside of this.items.filter((one) => this.lineage(one).includes(item))) inside.owner = owner;
    this.update('MOVE', item, { parent });
  }

  link(item: Item, access = 'open', effective = access): void {
    this.update('SHARE', item, { link: { token: crypto.randomUUID().replaceAll('-', ''), access, effective } });
  }

  invite(item: Item, grantee: User | Group, role = 'viewer', isPending = false): Collaboration {
    const collaboration = { id: this.nextId(), item, grantee, role, isPending };
    this.collaborations.push(collaboration);
    this.logItem('COLLABORATION_INVITE', item);
    return collaboration;
  }

  purge(item: Item): void {
    this.items = this.items.filter((one) => one !== item);
    this.logItem('DELETE', item);
  }
}
