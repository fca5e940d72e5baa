import { PageHeader, QueryBoundary } from '@postern/ui';
import { Page } from '../layout/Page';
import { TenantTable } from '../operator/TenantTable';
import { tenantPath } from '../tenant/context';
import { useCustomers } from './useCustomers';

export default function CustomersPage() {
  return (
    <Page title="Customers">
      <PageHeader
        title="Customers"
        description="The tenants that you can work in. An admin of the MSP grants them under Technicians."
      />
      <QueryBoundary query={useCustomers()} lines={6}>
        {({ tenants }) => <TenantTable tenants={tenants} pathOf={(name) => tenantPath(name, 'events')} />}
      </QueryBoundary>
    </Page>
  );
}
