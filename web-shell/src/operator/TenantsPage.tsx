import { PageHeader, QueryBoundary } from '@postern/ui';
import { Plus } from 'lucide-react';
import { useEffect } from 'react';
import { useLocation } from 'react-router';
import { Page } from '../layout/Page';
import { rememberList } from '../lib/BackLink';
import { DialogButton } from '../lib/DialogButton';
import { NewTenantDialog } from './dialogs';
import { TenantTable } from './TenantTable';
import { consolePath, TENANTS_PATH, useTenants } from './useTenants';

export default function TenantsPage() {
  const query = useTenants();
  const { search } = useLocation();
  useEffect(() => rememberList(TENANTS_PATH, search), [search]);
  return (
    <Page title="Tenants">
      <PageHeader
        title="Tenants"
        description="Each is one organisation, with its own mail, members and settings."
        actions={
          <DialogButton primary dialog={(close) => <NewTenantDialog onClose={close} />}>
            <Plus /> New tenant
          </DialogButton>
        }
      />
      <QueryBoundary query={query} lines={6}>
        {({ tenants }) => <TenantTable tenants={tenants} pathOf={consolePath} />}
      </QueryBoundary>
    </Page>
  );
}
