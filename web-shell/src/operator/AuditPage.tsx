import { PageHeader } from '@postern/ui';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { globalApi, unwrap } from '../api/client';
import { Page } from '../layout/Page';
import { AuditFilters, useAuditSearch } from '../settings/AuditFilters';
import { AuditTable } from '../settings/AuditTable';

const KINDS = { 'sign_in.': 'Sign-ins', 'password.': 'Passwords', 'operator.': 'Operators', 'tenant.': 'Tenants' };

export default function AuditPage() {
  const search = useAuditSearch();
  const query = useQuery({
    queryKey: ['operator', 'audit', search],
    queryFn: () => unwrap(globalApi.GET('/api/v1/operator/audit', { params: { query: search } })),
    staleTime: 0,
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Portal log">
      <PageHeader
        title="Portal log"
        description="What happened above the tenants: sign-ins, operators, and tenants made or deleted."
      />
      <AuditFilters kinds={KINDS} />
      <AuditTable query={query} />
    </Page>
  );
}
