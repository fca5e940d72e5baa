// What a Dropbox team holds, and the changes and events that altering it leaves.
import assert from 'node:assert/strict';

export type Json = Record<string, unknown>;

export interface Person {
  name: string;
  email: string;
  account: string;
  /** Both only for a member of the team. */
  member?: string;
  home?: Namespace;
  isSuspended?: boolean;
}

export interface Namespace {
  id: string;
  name: string;
  type: 'team_member_folder' | 'shared_folder' | 'team_folder';
  members: Share[];
  /** Whether it is too large to list in one go. */
  isHuge?: boolean;
}

export interface Share {
  person: Person;
  role: string;
}

export interface Entry {
  id: string;
  namespace: Namespace;
  path: string;
  /** None for a folder. */
  content?: Buffer;
  rev: string;
  at: Date;
  members: Share[];
  /** The addresses of those who have no account yet. */
  invitees?: string[];
  links: { url: string; maker: Person; visibility: string }[];
  download?: 'restricted' | 'export' | 'broken';
}

function person(name: string, email: string, home?: string): Person {
  const one: Person = { name, email, account: `dbid:${name.replace(' ', '')}`.padEnd(40, 'A') };
  if (!home) return one;
  one.member = `dbmid:${home}`;
  one.home = { id: home, name, type: 'team_member_folder', members: [{ person: one, role: 'owner' }] };
  return one;
}

export const tag = (name: string, more: Json = {}) => ({ '.tag': name, ...more });
export const timeOf = (at: Date) => `${at.toISOString().slice(0, 19)}Z`;
export const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
export const nameOf = ({ path }: Entry) => path.slice(path.lastIndexOf('/') + 1);
export const parentOf = (path: string) => path.slice(0, path.lastIndexOf('/'));
export const homeOf = ({ home }: Person) => home ?? assert.fail('an outsider has no folder in the team');

export const GROUP = { group_name: 'Finance', group_id: 'g:1', group_management_type: tag('company_managed') };

export function logged({ name, email, account, member }: Person): Json {
  const known = { account_id: account, display_name: name, email };
  return member ? tag('team_member', { ...known, team_member_id: member }) : tag('non_team_member', known);
}

export class Team {
  readonly admin = person('Kim Vale', 'kim@acme.example', '100');
  readonly dana = person('Dana Reyes', 'dana@acme.example', '101');
  readonly sam = person('Sam Okafor', 'sam@acme.example', '102');
  readonly lee = { ...person('Lee Moss', 'lee@acme.example', '103'), isSuspended: true };
  readonly robin = person('Robin Ash', 'robin@partner.example');
  readonly members = [this.admin, this.dana, this.sam, this.lee];
  readonly namespaces = this.members.map(homeOf);
  entries: Entry[] = [];
  /** What Dropbox can still restore. */
  deleted: Entry[] = [];
  /** Each path that something has happened to. */
  readonly changes: { namespace: Namespace; path: string }[] = [];
  readonly events: { category: string; at: Date; json: Json }[] = [];
  private counter = 0;

  next(): string {
    return (++this.counter).toString(16).padStart(9, '0');
  }

  log(category: string, type: string, more: Json, details: Json = {}, at = new Date()): void {
    const geo_location = { ip_address: '203.0.113.7', city: 'Leeds', country: 'GB' };
    const json = {
      timestamp: timeOf(at),
      event_category: tag(category),
      origin: { geo_location, access_method: tag('end_user', { end_user: tag('web') }) },
      event_type: tag(type, { description: type.replaceAll('_', ' ') }),
      details: tag(`${type}_details`, details),
      ...more,
    };
    this.events.push({ category, at, json });
  }

  logEntry(type: string, entry: Entry, actor = this.dana, details: Json = {}, at?: Date): void {
    const path = { namespace_relative: { ns_id: entry.namespace.id, relative_path: entry.path } };
    const assets = [tag(entry.content ? 'file' : 'folder', { path, file_id: entry.id })];
    const category = type.startsWith('shared') ? 'sharing' : 'file_operations';
    this.log(category, type, { actor: tag('user', { user: logged(actor) }), assets }, details, at);
  }

  addNamespace(name: string, type: Namespace['type'], members: Share[]): Namespace {
    const namespace = { id: String(200 + this.namespaces.length), name, type, members };
    this.namespaces.push(namespace);
    return namespace;
  }

  at(namespace: Namespace, path: string): Entry | undefined {
    return this.entries.find((one) => one.namespace === namespace && one.path.toLowerCase() === path.toLowerCase());
  }

  named(name: string): Entry {
    return this.entries.findLast((entry) => nameOf(entry) === name) ?? assert.fail(`Dropbox has no ${name}`);
  }

  /** The entry, and the folders above it. */
  lineage(entry: Entry): Entry[] {
    const parent = this.at(entry.namespace, parentOf(entry.path));
    return parent ? [entry, ...this.lineage(parent)] : [entry];
  }

  /** Makes the folders above it too. */
  put(entry: Entry): Entry {
    const { namespace, path } = entry;
    if (parentOf(path) && !this.at(namespace, parentOf(path))) this.create(parentOf(path), { namespace });
    if (!this.entries.includes(entry)) this.entries.push(entry);
    this.changes.push({ namespace, path });
    return Object.assign(entry, { rev: this.next() });
  }

  create(path: string, more: Partial<Entry> = {}): Entry {
    const blank = { id: `id:${this.next()}`, namespace: homeOf(this.dana), rev: '', at: new Date() };
    const entry = this.put({ ...blank, path, members: [], links: [], ...more });
    this.logEntry('file_add', entry, this.dana, {}, entry.at);
    return entry;
  }

  /** Only the top of what goes is reported. */
  remove(top: Entry): Entry[] {
    const gone = this.entries.filter((entry) => this.lineage(entry).includes(top));
    this.entries = this.entries.filter((entry) => !gone.includes(entry));
    this.changes.push({ namespace: top.namespace, path: top.path });
    return gone;
  }

  move(top: Entry, namespace: Namespace, path: string): void {
    const from = top.path;
    for (const entry of this.remove(top).sort((one, other) => one.path.length - other.path.length)) {
      this.put(Object.assign(entry, { namespace, path: path + entry.path.slice(from.length) }));
    }
  }

  link(entry: Entry, origin: string, maker = this.dana, visibility = 'public'): string {
    const url = `${origin}/scl/fi/${crypto.randomUUID()}?rlkey=linkkey`;
    entry.links.push({ url, maker, visibility });
    this.logEntry('shared_link_create', entry, maker);
    return url;
  }

  unlink(entry: Entry, url: string): void {
    entry.links = entry.links.filter((link) => link.url !== url);
    this.logEntry('shared_link_disable', entry);
  }

  admit(entry: Entry, person: Person, role = 'viewer'): void {
    entry.members = [...entry.members.filter((share) => share.person !== person), { person, role }];
    this.logEntry('shared_content_add_member', entry, this.dana, { shared_content_access_level: tag(role) });
  }
}
