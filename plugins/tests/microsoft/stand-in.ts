// One Microsoft 365 tenant. Each connector's stand-in adds its own service.
import type { ConnectionForm } from '../../../plugin-sdk/conformance/stand-in.ts';
import { Directory } from './directory.ts';
import { Graph } from './graph.ts';
import { CLIENT, SECRET, TENANT } from './login.ts';

export const DIRECTORY_ROLES = ['User.Read.All', 'GroupMember.Read.All'];

export abstract class Microsoft {
  readonly graph = new Graph();
  readonly service = this.graph.service;
  readonly login = this.graph.login;
  readonly directory = new Directory(this.graph);
  readonly connection: ConnectionForm = {
    credential: 'secret',
    values: { tenant_id: TENANT, client_id: CLIENT, client_secret: SECRET },
  };
  /** Those that any sync of a new item calls. */
  protected abstract readonly busiestRoutes: string[];

  async start(): Promise<this> {
    this.connection.values.graph_url = await this.service.listen((request) => this.graph.answer(request));
    this.connection.values.login_url = await this.service.listen((request) => this.login.answer(request));
    return this;
  }

  throttle(): void {
    for (const route of this.busiestRoutes) this.graph.busy.add(route);
  }

  expireCursors(): void {
    this.graph.positions.clear();
  }

  expireTokens(): void {
    this.login.tokens.clear();
  }

  stop(): Promise<void> {
    return this.service.stop();
  }
}
