import { EmptyState } from '@postern/ui';
import { Inbox } from 'lucide-react';
import { useSession } from '../auth/session';
import { Page } from '../layout/Page';
import { readPreference } from '../lib/preferences';
import { Redirect } from '../lib/Redirect';
import { mspEntries } from '../msp/screens';
import { portalPath } from '../portal/path';
import { tenantPath, useTenant } from '../tenant/context';
import { TENANT_SCREENS } from './screens';

function Nothing({ children }: { children: string }) {
  return (
    <Page title="Home">
      <EmptyState icon={<Inbox />} title="Nothing here for you yet">
        {children}
      </EmptyState>
    </Page>
  );
}

/** Leads to the tenant last used. An operator with no real tenant gets the checklist. */
export function Home() {
  const { account, tenants } = useSession();
  const real = tenants.find(({ is_sample }) => !is_sample);
  if (account.is_operator && !real) return <Redirect to="/operator/start" />;
  const msp = tenants.find(({ standing }) => standing.is_msp);
  const tenant = tenants.find(({ name }) => name === readPreference('tenant')) ?? msp ?? real ?? tenants[0];
  if (tenant) return <Redirect to={tenantPath(tenant.name)} />;
  return <Nothing>Your account belongs to no tenant. Ask an administrator for an invitation.</Nothing>;
}

/** A member whose role has no screen gets their own held mail. */
export function TenantHome() {
  const tenant = useTenant();
  const [inMsp] = mspEntries(tenant, useSession().tenants);
  if (inMsp && tenant.standing.is_msp) return <Redirect to={inMsp.to} />;
  const first = TENANT_SCREENS.find(({ nav, permission }) => nav && tenant.can(permission));
  return <Redirect to={first ? tenant.path(first.path) : portalPath(tenant.name)} />;
}
