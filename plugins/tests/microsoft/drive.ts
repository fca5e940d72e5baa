// The state of one drive: Dana's OneDrive, or a site's library.
import { randomUUID } from 'node:crypto';
import type { Look } from '../../../plugin-sdk/conformance/stand-in.ts';
import type { Json } from './description.ts';
import { DANA } from './directory.ts';
import { DAY, found, iso, type Graph } from './graph.ts';

export interface Access extends Json {
  id: string;
  roles: string[];
  link?: { scope: string; type: string; webUrl: string };
  grantedToV2?: Json & { user?: { email: string } };
  grantedToIdentitiesV2?: { user: { email: string } }[];
}

export interface Item {
  id: string;
  uniqueId: string;
  name: string;
  parent?: Item;
  /** A folder has none. */
  content?: Buffer;
  modified: number;
  version: number;
  changed: number;
  sharingChanged: number;
  access: Access[];
  stopsInheriting?: boolean;
  isDeleted?: boolean;
  isMalware?: boolean;
  label?: string;
}

export class Drive {
  readonly id = 'b!drive_1';
  readonly items: Item[] = [];
  readonly root: Item;
  /** Where files are put. */
  readonly home: Item;
  readonly isLibrary: boolean;
  /** Of its pages, links and downloads. */
  origin = '';
  private readonly graph: Graph;

  constructor(graph: Graph, isLibrary: boolean) {
    this.graph = graph;
    this.isLibrary = isLibrary;
    this.root = this.create('root', undefined);
    this.home = this.create('Reports', this.root);
    const members = {
      id: 'members',
      roles: ['write'],
      grantedToV2: { siteGroup: { id: '5', displayName: 'Finance Members' } },
    };
    this.root.access.push(isLibrary ? members : { id: 'owner', roles: ['owner'], grantedToV2: { user: DANA } });
  }

  create(name: string, parent: Item | undefined, content?: Buffer, ageInDays = 0): Item {
    const [changed, modified] = [this.graph.tick(), Date.now() - ageInDays * DAY];
    const identity = { id: `01ITEM${changed}`, uniqueId: randomUUID(), name };
    const item = { ...identity, parent, content, modified, version: 1, changed, sharingChanged: 0, access: [] };
    this.items.push(item);
    return item;
  }

  update(item: Item, change: Partial<Item>): Item {
    return Object.assign(item, change, { changed: this.graph.tick() });
  }

  isLive = (item: Item | undefined): boolean => !item || (!item.isDeleted && this.isLive(item.parent));

  get(id: string): Item {
    return found(this.items.find((item) => item.id === id && this.isLive(item)));
  }

  children(folder: Item): Item[] {
    return this.items.filter((item) => item.parent === folder && this.isLive(item));
  }

  child(folder: Item, name: string): Item | undefined {
    return this.children(folder).find((item) => item.name === name);
  }

  named(name: string): Item {
    return found(this.items.findLast((item) => item.name === name));
  }

  accessTo(item: Item): Access[] {
    return [...item.access, ...(item.parent && !item.stopsInheriting ? this.accessTo(item.parent) : [])];
  }

  grant(item: Item, access: Access): Access {
    item.access = [...item.access.filter(({ id }) => id !== access.id), access];
    item.sharingChanged = this.graph.tick();
    return access;
  }

  link(item: Item, scope: string, type = 'view', more: Json = {}): Access {
    const link = { scope, type, webUrl: `${this.origin}/:x:/g/secret-${randomUUID()}` };
    return this.grant(item, { id: randomUUID(), roles: [type === 'edit' ? 'write' : 'read'], link, ...more });
  }

  invite(item: Item, email: string, roles = ['read']): Access {
    const id = Buffer.from(`i:0#.f|membership|${email}`).toString('base64');
    return this.grant(item, { id, roles, grantedToV2: { user: { email } } });
  }

  look(name: string): Look {
    const item = this.named(name);
    const audience = ({ link, grantedToV2, grantedToIdentitiesV2 = [] }: Access) =>
      link?.scope === 'anonymous'
        ? ['public']
        : [grantedToV2, ...grantedToIdentitiesV2].flatMap((one) => one?.user?.email ?? []);
    const sharedWith = this.accessTo(item)
      .flatMap(audience)
      .filter((one) => !one.endsWith('@acme.example'));
    return { isInPlace: this.isLive(item) && item.parent === this.home, content: item.content, sharedWith };
  }

  url = (item: Item): string => `${this.origin}/Documents/${encodeURIComponent(item.name)}`;

  eTag = (item: Item): string => `"{${item.uniqueId}},${item.changed}"`;

  about(): Json {
    const owner = this.isLibrary ? { group: { displayName: 'Finance Owners' } } : { user: DANA };
    const [name, driveType] = this.isLibrary ? ['Documents', 'documentLibrary'] : ['OneDrive', 'business'];
    return { id: this.id, name, driveType, owner };
  }

  shape(item: Item): Json {
    const { id, name, content, parent, uniqueId, version, modified } = item;
    return {
      id,
      name,
      size: content?.length ?? 0,
      eTag: this.eTag(item),
      cTag: `"c:{${uniqueId}},${version}"`,
      webUrl: this.url(item),
      parentReference: { driveId: this.id, id: parent?.id },
      sharepointIds: { listItemUniqueId: uniqueId, siteUrl: this.origin },
      createdBy: { user: DANA },
      lastModifiedBy: { user: DANA },
      createdDateTime: iso(modified),
      lastModifiedDateTime: iso(modified),
      ...(content ? { file: { mimeType: 'text/plain' } } : { folder: {} }),
      ...(!parent && { root: {} }),
      ...(item.isMalware && { malware: { description: 'A stand-in for a detection' } }),
    };
  }

  /** Neither a deleted folder nor a shared one brings its children along. */
  changesSince(mark: number, showsSharing: boolean): Json[] {
    return this.items.flatMap((item): Json[] => {
      const isShared = showsSharing && mark > 0 && item.sharingChanged > mark;
      if (item.changed <= mark && !isShared) return [];
      if (!this.isLive(item)) return mark ? [{ id: item.id, deleted: { state: 'deleted' } }] : [];
      return [{ ...this.shape(item), cTag: undefined, ...(isShared && { '@microsoft.graph.sharedChanged': 'True' }) }];
    });
  }
}
