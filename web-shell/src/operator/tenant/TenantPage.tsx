import { Button, PageHeader, QueryBoundary } from '@postern/ui';
import { useMemo, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { globalApi, unwrap } from '../../api/client';
import type { Schemas } from '../../api/types';
import { NotFound } from '../../app/NotFound';
import { useSession } from '../../auth/session';
import { Page } from '../../layout/Page';
import { ProfileTabs } from '../../layout/ProfileTabs';
import { BackLink } from '../../lib/BackLink';
import { openTenant, TenantContext, tenantPath, useTenant, useTenantQuery } from '../../tenant/context';
import { ExportTenant } from '../ExportTenant';
import { TenantBadges } from '../TenantBadges';
import { TenantBrand } from '../TenantBrand';
import { TenantFlags } from '../TenantFlags';
import { aboutTenant, consolePath, TENANTS_PATH } from '../useTenants';
import { Domains } from './Domains';
import { Health } from './Health';
import { Licences } from './Licences';
import { Lifecycle } from './Lifecycle';
import { PlanForm } from './PlanForm';

interface Tab {
  path?: string;
  label: string;
  /** Drawn within the tenant's context. */
  draw: (tenant: Schemas['TenantDetails']) => ReactNode;
}

const TABS: Tab[] = [
  {
    label: 'Overview',
    draw: (tenant) => (
      <>
        <Health tenant={tenant} />
        <ExportTenant name={tenant.name} />
        <Lifecycle tenant={tenant} />
      </>
    ),
  },
  { path: 'plan', label: 'Plan', draw: ({ plan }) => <PlanForm plan={plan} /> },
  { path: 'domains', label: 'Domains', draw: (tenant) => <Domains tenant={tenant} /> },
  { path: 'licences', label: 'Licences', draw: () => <Licences /> },
  { path: 'brand', label: 'Brand', draw: ({ name }) => <TenantBrand tenant={name} /> },
  { path: 'features', label: 'Features', draw: ({ name }) => <TenantFlags tenant={name} /> },
];

function Console({ tab }: { tab: Tab }) {
  const { name } = useTenant();
  const query = useTenantQuery(['console'], () => unwrap(globalApi.GET('/api/v1/tenants/{name}', aboutTenant(name))));
  return (
    <Page title={name} narrow>
      <BackLink to={TENANTS_PATH}>Tenants</BackLink>
      <PageHeader
        title={name}
        aside={query.data && <TenantBadges tenant={query.data} />}
        actions={
          <Button asChild>
            <Link to={tenantPath(name)}>Open tenant</Link>
          </Button>
        }
      />
      <ProfileTabs label="Parts of the tenant" base={consolePath(name)} tabs={TABS} />
      <QueryBoundary query={query} lines={6}>
        {tab.draw}
      </QueryBoundary>
    </Page>
  );
}

export default function TenantPage() {
  const params = useParams();
  const membership = useSession().tenants.find(({ name }) => name.toLowerCase() === params.name?.toLowerCase());
  const tenant = useMemo(() => membership && openTenant(membership), [membership]);
  const tab = TABS.find(({ path }) => path === params.tab);
  if (!tenant) return <NotFound>There is no such tenant.</NotFound>;
  if (!tab) return <NotFound />;
  return (
    <TenantContext key={tenant.name} value={tenant}>
      <Console tab={tab} />
    </TenantContext>
  );
}
