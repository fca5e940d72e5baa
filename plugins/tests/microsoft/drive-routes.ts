// Graph's calls on a drive, and the host to which downloads and large uploads go.
import { randomUUID } from 'node:crypto';
import type { Reply, Request } from '../../../plugin-sdk/conformance/service.ts';
import type { Json } from './description.ts';
import type { Drive, Item } from './drive.ts';
import { found, Refusal, type Call, type Graph } from './graph.ts';

export const WRITE = ['Files.ReadWrite.All'];
export const READ = ['Files.Read.All', 'Sites.Read.All', ...WRITE];
const ITEM = '/drives/{id}/items/{id}';
const ON_CONFLICT = '@microsoft.graph.conflictBehavior';

export class DriveRoutes {
  /** What each pre-authorised address does. */
  private readonly addresses = new Map<string, (request: Request) => Reply>();
  private readonly graph: Graph;
  private readonly drive: Drive;

  constructor(graph: Graph, drive: Drive) {
    this.graph = graph;
    this.drive = drive;
    this.serveReading();
    this.serveWriting();
    this.serveSharing();
  }

  async listen(): Promise<string> {
    return (this.drive.origin = await this.graph.service.listen((request) => {
      if (request.headers.authorization) throw new Error('a token was sent to a pre-authorised address');
      return this.addresses.get(request.url.searchParams.get('tempauth') ?? '')?.(request) ?? { status: 401 };
    }));
  }

  private address(answer: (request: Request) => Reply): string {
    const key = `secret-${randomUUID()}`;
    this.addresses.set(key, answer);
    return `${this.drive.origin}/_layouts/15/transfer?tempauth=${key}`;
  }

  private item({ ids: [drive, item] }: Call): Item {
    return this.drive.get(drive === this.drive.id ? item : '');
  }

  private serveReading(): void {
    const [graph, drive, route] = [this.graph, this.drive, { roles: READ, gives: 'driveItem' }];
    graph.on('GET /drives/{id}', { roles: READ, gives: 'drive' }, () => ({ json: drive.about() }));
    graph.on('GET /drives/{id}/root', { ...route, isUnlisted: true }, () => ({ json: drive.shape(drive.root) }));
    graph.on('GET /drives/{id}/root/delta', route, (call) => {
      const showsSharing = String(call.headers.prefer).includes('deltashowsharingchanges');
      if (showsSharing && !call.roles.includes('Sites.FullControl.All')) throw new Refusal(403, 'accessDenied');
      return graph.delta(call, (mark) => drive.changesSince(mark, showsSharing));
    });
    graph.on(`GET ${ITEM}`, route, (call) => ({ json: drive.shape(this.item(call)) }));
    graph.on(`GET ${ITEM}:/{name}`, { ...route, isUnlisted: true }, (call) => ({
      json: drive.shape(found(drive.child(this.item(call), call.ids[2]))),
    }));
    graph.on(`GET ${ITEM}/children`, route, (call) =>
      graph.list(
        call,
        drive.children(this.item(call)).map((child) => drive.shape(child)),
      ),
    );
    graph.on(`GET ${ITEM}/content`, route, (call) => {
      const { content, name, isMalware } = this.item(call);
      if (isMalware) throw new Refusal(403, 'malwareDetected');
      return { status: 302, headers: { location: this.address(() => ({ body: content, delivers: [name] })) } };
    });
    graph.on('GET /shares/{id}/driveItem', { ...route, roles: WRITE }, ({ ids: [share] }) => {
      if (!/^u![\w-]+$/.test(share)) throw new Error('the URL is not in unpadded base64url');
      const url = Buffer.from(share.slice(2), 'base64url').toString();
      const isAt = (item: Item) => drive.url(item) === url || item.access.some(({ link }) => link?.webUrl === url);
      const item = drive.items.find((one) => isAt(one) && drive.isLive(one));
      if (!item) throw new Refusal(403, 'accessDenied');
      return { json: drive.shape(item) };
    });
    graph.on(
      `POST ${ITEM}/extractSensitivityLabels`,
      { roles: READ, gives: 'extractSensitivityLabelsResult' },
      (call) => {
        const { label } = this.item(call);
        if (label === 'encrypted') throw new Refusal(423, 'fileDoubleKeyEncrypted');
        return { json: { labels: label ? [{ sensitivityLabelId: label, assignmentMethod: 'standard' }] : [] } };
      },
    );
    const labels = { roles: ['SensitivityLabels.Read.All'], gives: 'sensitivityLabel' };
    graph.on('GET /security/dataSecurityAndGovernance/sensitivityLabels', labels, (call) =>
      graph.list(call, [{ id: 'label-1', name: 'Confidential', sublabels: [{ id: 'label-2', name: 'Finance only' }] }]),
    );
  }

  /** The folder, which must not have that name yet. Left to itself, Graph would replace the file. */
  private vacant(call: Call, name: string, onConflict: unknown): Item {
    if (onConflict !== 'fail') throw new Error('a file could be overwritten');
    if (this.drive.child(this.item(call), name)) throw new Refusal(409, 'nameAlreadyExists');
    return this.item(call);
  }

  private serveWriting(): void {
    const [graph, drive, route] = [this.graph, this.drive, { roles: WRITE, gives: 'driveItem' }];
    const made = (name: string, folder: Item, content?: Buffer) => ({
      status: 201,
      json: drive.shape(drive.create(name, folder, content)),
    });
    graph.on(`POST ${ITEM}/children`, { ...route, takes: 'driveItem' }, (call) => {
      const name = String(call.json.name);
      return made(name, this.vacant(call, name, call.json[ON_CONFLICT]));
    });
    graph.on(`PUT ${ITEM}:/{name}:/content`, route, (call) => {
      if (call.body.length > 4 << 20) throw new Error('too large for one request');
      return made(call.ids[2], this.vacant(call, call.ids[2], call.options.get(ON_CONFLICT)), call.body);
    });
    const session = { roles: WRITE, gives: 'uploadSession', takes: 'driveItem/createUploadSession', isUnlisted: true };
    graph.on(`POST ${ITEM}:/{name}:/createUploadSession`, session, (call) => {
      const folder = this.vacant(call, call.ids[2], (call.json.item as Json)[ON_CONFLICT]);
      let content = Buffer.alloc(0);
      const uploadUrl = this.address(({ headers, body }) => {
        const total = Number(headers['content-range']?.split('/')[1]);
        const range = `bytes ${content.length}-${content.length + body.length - 1}/${total}`;
        content = Buffer.concat([content, body]);
        if (headers['content-range'] !== range) throw new Error(`the range should be ${range}`);
        if (content.length === total) return made(call.ids[2], folder, content);
        if (body.length % (320 * 1024)) throw new Error('a part is no multiple of 320 KiB');
        return { status: 202, json: { nextExpectedRanges: [`${content.length}-`] } };
      });
      return { json: { uploadUrl } };
    });
    graph.on(`PATCH ${ITEM}`, { ...route, takes: 'driveItem' }, (call) => {
      const parent = drive.get(String((call.json.parentReference as Json).id));
      let name = String(call.json.name);
      if (drive.child(parent, name) && call.options.get(ON_CONFLICT) !== 'rename')
        throw new Refusal(409, 'nameAlreadyExists');
      while (drive.child(parent, name)) name = name.replace(/(\.\w+)?$/, ' 1$1');
      return { json: drive.shape(drive.update(this.item(call), { parent, name })) };
    });
    graph.on(`DELETE ${ITEM}`, route, (call) => {
      const [item, expected] = [this.item(call), call.headers['if-match']];
      if (expected && expected !== drive.eTag(item)) throw new Refusal(412, 'resourceModified');
      drive.update(item, { isDeleted: true });
      return { status: 204 };
    });
  }

  private serveSharing(): void {
    const [graph, drive, route] = [this.graph, this.drive, { roles: WRITE, gives: 'permission' }];
    // As on business drives, nothing says which are inherited.
    graph.on(`GET ${ITEM}/permissions`, { ...route, roles: READ }, (call) =>
      graph.list(call, drive.accessTo(this.item(call))),
    );
    graph.on(`DELETE ${ITEM}/permissions/{id}`, route, (call) => {
      const item = this.item(call);
      const access = found(drive.accessTo(item).find(({ id }) => id === call.ids[2]));
      if (!item.access.includes(access)) throw new Error('an inherited permission cannot be deleted');
      Object.assign(item, { access: item.access.filter((one) => one !== access), sharingChanged: graph.tick() });
      return { status: 204 };
    });
    graph.on(`POST ${ITEM}/createLink`, { ...route, takes: 'driveItem/createLink' }, (call) => {
      const [item, { scope, type }] = [this.item(call), call.json];
      if (call.json.retainInheritedPermissions === false) item.stopsInheriting = true;
      const same = item.access.find(({ link }) => link && link.scope === scope && link.type === type);
      return { json: same ?? drive.link(item, String(scope), String(type)) };
    });
    graph.on(`POST ${ITEM}/invite`, { ...route, takes: 'driveItem/invite' }, (call) => {
      const { recipients, roles, sendInvitation } = call.json as {
        recipients: { email: string }[];
        roles: string[];
      } & Json;
      if (sendInvitation !== false) throw new Error('people would get an invitation');
      return { json: { value: recipients.map(({ email }) => drive.invite(this.item(call), email, roles)) } };
    });
  }
}
