// OneDrive, in which only Dana has a drive, or SharePoint with one site.
import type { Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import { Audit } from './audit.ts';
import { DANA } from './directory.ts';
import { DriveRoutes, READ, WRITE } from './drive-routes.ts';
import { Drive } from './drive.ts';
import { Refusal } from './graph.ts';
import { DIRECTORY_ROLES, Microsoft } from './stand-in.ts';

const SITES = [
  { id: 'acme.example,1,1', displayName: 'Finance', isPersonalSite: false },
  { id: 'acme.example,2,2', displayName: 'Locked', isPersonalSite: false },
  { id: 'acme-my.example,3,3', displayName: DANA.displayName, isPersonalSite: true },
];

export class Files extends Microsoft implements StandIn {
  readonly kind = 'file';
  readonly audit = new Audit(this.login);
  readonly drive: Drive;
  private readonly routes: DriveRoutes;
  protected readonly busiestRoutes = ['GET /drives/{id}/root/delta', 'GET /drives/{id}/items/{id}/permissions'];

  constructor(product: 'OneDrive' | 'SharePoint') {
    super();
    const { graph } = this;
    this.drive = new Drive(graph, product === 'SharePoint');
    this.routes = new DriveRoutes(graph, this.drive);
    const optional = ['Sites.FullControl.All', 'SensitivityLabels.Read.All', 'ActivityFeed.Read'];
    this.login.roles = [...DIRECTORY_ROLES, 'Sites.Read.All', ...WRITE, ...optional];
    graph.on('GET /sites/getAllSites', { roles: ['Sites.Read.All'], gives: 'site' }, (call) => graph.list(call, SITES));
    graph.on('GET /sites/{id}/drives', { roles: READ, gives: 'drive' }, (call) => {
      if (call.ids[0] === SITES[1]?.id) throw new Refusal(423, 'notAllowed');
      if (call.ids[0] !== SITES[0]?.id) throw new Error('a personal site is left to the OneDrive connector');
      return graph.list(call, [this.drive.about()]);
    });
    graph.on('GET /users/{id}/drives', { roles: READ, gives: 'drive' }, (call) => {
      if (call.ids[0] !== DANA.id) throw new Refusal(404, 'ResourceNotFound');
      return graph.list(call, [this.drive.about()]);
    });
  }

  override async start(): Promise<this> {
    this.connection.values.files_host = await this.routes.listen();
    this.connection.values.activity_url = await this.service.listen((request) => this.audit.answer(request));
    return super.start();
  }

  add(name: string, content: Buffer, ageInDays = 0): void {
    this.drive.create(name, this.drive.home, content, ageInDays);
  }

  change(name: string, content: Buffer): void {
    const item = this.drive.named(name);
    this.drive.update(item, { content, version: item.version + 1, modified: Date.now() });
  }

  remove(name: string): void {
    this.drive.update(this.drive.named(name), { isDeleted: true });
  }

  share(name: string, audience: string): void {
    if (audience === 'public') this.drive.link(this.drive.named(name), 'anonymous');
    else this.drive.invite(this.drive.named(name), audience);
  }

  look(name: string): Look {
    return this.drive.look(name);
  }
}
