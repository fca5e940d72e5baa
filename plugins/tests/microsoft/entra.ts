// Sign-ins, OAuth grants and Defender's alerts.
import type { Json } from './description.ts';
import type { Directory } from './directory.ts';
import { filtered, Refusal, type Graph } from './graph.ts';

export const ENTRA_ROLES = ['AuditLog.Read.All', 'Directory.Read.All', 'SecurityAlert.Read.All'];

export class Entra {
  isPremium = true;
  readonly signIns: Json[] = [];
  readonly alerts: Json[] = [];
  readonly grants: Json[] = [];
  readonly roleAssignments: Json[] = [];
  readonly apps: Json[] = [
    {
      id: 'graph-sp',
      appId: '00000003-0000-0000-c000-000000000000',
      appOwnerOrganizationId: 'f8cdef31-a31e-4b4a-93e4-5f571e91255a',
      displayName: 'Microsoft Graph',
      appRoles: [
        { id: 'role-mail', value: 'Mail.Read' },
        { id: 'role-files', value: 'Files.Read.All' },
      ],
    },
  ];

  constructor(graph: Graph, directory: Directory) {
    graph.on('GET /auditLogs/signIns', { roles: ['AuditLog.Read.All'], gives: 'signIn' }, (call) => {
      if (!this.isPremium) throw new Refusal(403, 'Authentication_RequestFromNonPremiumTenantOrB2CTenant');
      return graph.list(call, filtered(call, this.signIns, ['createdDateTime']).reverse());
    });
    graph.on('GET /security/alerts_v2', { roles: ['SecurityAlert.Read.All'], gives: 'security.alert' }, (call) =>
      graph.list(call, filtered(call, this.alerts, ['serviceSource', 'lastUpdateDateTime'])),
    );

    const roles = ['Directory.Read.All'];
    graph.on('GET /oauth2PermissionGrants', { roles, gives: 'oAuth2PermissionGrant' }, (call) =>
      graph.list(call, this.grants),
    );
    graph.on('GET /servicePrincipals', { roles, gives: 'servicePrincipal' }, (call) =>
      graph.list(call, filtered(call, this.apps, ['appId'])),
    );
    graph.on('GET /servicePrincipals/{id}/appRoleAssignedTo', { roles, gives: 'appRoleAssignment' }, (call) =>
      graph.list(
        call,
        this.roleAssignments.filter(({ resourceId }) => resourceId === call.ids[0]),
      ),
    );
    const byIds = { roles, gives: 'directoryObject', takes: 'Collection(graph.directoryObject)/getByIds' };
    graph.on('POST /directoryObjects/getByIds', byIds, ({ json }) => {
      const ids = json.ids as unknown[];
      if (!ids.length) throw new Error('no ids');
      const all: Json[] = [
        ...this.apps.map((app) => ({ '@odata.type': '#microsoft.graph.servicePrincipal', ...app })),
        ...directory.users.map(({ fields }) => ({ '@odata.type': '#microsoft.graph.user', ...fields })),
      ];
      return { json: { value: all.filter(({ id }) => ids.includes(id)) } };
    });
  }
}
