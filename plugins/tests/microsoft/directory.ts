// Entra's users and groups.
import type { Json } from './description.ts';
import { found, type Graph } from './graph.ts';

export interface Entry {
  fields: Json & { id: string; displayName: string; mail: string };
  members?: string[];
  changed: number;
  isDeleted?: boolean;
}

export const DANA = { id: 'dana-id', displayName: 'Dana Reyes', email: 'dana@acme.example' };

export class Directory {
  readonly users: Entry[] = [];
  readonly groups: Entry[] = [];
  readonly signedOut: string[] = [];
  private readonly graph: Graph;

  constructor(graph: Graph) {
    this.graph = graph;
    this.addUser('dana', {
      displayName: DANA.displayName,
      proxyAddresses: ['SMTP:Dana@acme.example', 'smtp:d.reyes@acme.example', 'X500:/o=x'],
    });
    // Has neither a mailbox nor a drive.
    this.addUser('sam');

    for (const [type, entries, role] of [
      ['user', this.users, 'User.Read.All'],
      ['group', this.groups, 'GroupMember.Read.All'],
    ] as const) {
      const route = { roles: [role, 'Directory.Read.All'], gives: type };
      graph.on(`GET /${type}s`, route, (call) =>
        graph.list(
          call,
          entries.map(({ fields }) => fields),
        ),
      );
      graph.on(`GET /${type}s/delta`, route, (call) => graph.delta(call, (mark) => changes(entries, mark)));
      graph.on(`GET /${type}s/{id}`, route, ({ ids }) => ({ json: this.find(ids[0]).fields }));
    }
    graph.on('GET /groups/{id}/members', { roles: ['GroupMember.Read.All'], gives: 'directoryObject' }, (call) =>
      graph.list(call, this.find(call.ids[0]).members?.map((id) => ({ id })) ?? []),
    );
    graph.on('POST /users/{id}/revokeSignInSessions', { roles: ['User.RevokeSessions.All'] }, ({ ids }) => {
      this.signedOut.push(this.find(ids[0]).fields.id);
      return { json: { value: true } };
    });
  }

  addUser(name: string, more: Json = {}): void {
    const mail = `${name}@acme.example`;
    const fields = { id: `${name}-id`, displayName: name, mail, userPrincipalName: mail, accountEnabled: true };
    this.users.push({ fields: { ...fields, userType: 'Member', ...more }, changed: this.graph.tick() });
  }

  addGroup(name: string, members: string[]): void {
    const fields = { id: `${name}-id`, displayName: name, mail: `${name}@acme.example` };
    this.groups.push({ fields, members, changed: this.graph.tick() });
  }

  find(id: string): Entry {
    const entry = [...this.users, ...this.groups].find(({ fields, isDeleted }) => fields.id === id && !isDeleted);
    return found(entry, 'Request_ResourceNotFound');
  }

  /** The entry, for the caller to change. */
  edit(id: string): Entry {
    return Object.assign(this.find(id), { changed: this.graph.tick() });
  }
}

/** After the first round, an update carries next to nothing. */
function changes(entries: Entry[], mark: number): Json[] {
  if (!mark) return entries.filter(({ isDeleted }) => !isDeleted).map(({ fields }) => fields);
  const news = entries.filter(({ changed }) => changed > mark);
  return news.map(({ fields: { id }, isDeleted }) => (isDeleted ? { id, '@removed': { reason: 'changed' } } : { id }));
}
