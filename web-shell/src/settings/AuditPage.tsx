import { PageHeader } from '@postern/ui';
import { unwrap } from '../api/client';
import { Page } from '../layout/Page';
import { useTenantQuery } from '../tenant/context';
import { AuditFilters, useAuditSearch } from './AuditFilters';
import { AuditTable } from './AuditTable';

const KINDS = {
  'content.': 'Content read or downloaded',
  'copy.': 'Quarantine and release',
  'item.': 'Files and chat messages',
  'event.': 'Events',
  'task.': 'Tasks',
  'query.': 'Queries and exports',
  'report.': 'Reports',
  'exception.': 'Exceptions',
  'policy.': 'Policies',
  'app.': 'Apps',
  'connection.': 'Connections',
  'member.': 'Members',
  'role.': 'Roles',
  'token.': 'API tokens',
  'webhook.': 'Webhooks',
};

export default function AuditPage() {
  const search = useAuditSearch();
  const query = useTenantQuery(
    ['audit', search],
    (api) => unwrap(api.GET('/api/v1/audit', { params: { query: search } })),
    { staleTime: 0, keepPrevious: true },
  );
  return (
    <Page title="Audit log">
      <PageHeader title="Audit log" description="Changes in this tenant and reads of its mail, newest first." />
      <AuditFilters kinds={KINDS} />
      <AuditTable query={query} />
    </Page>
  );
}
