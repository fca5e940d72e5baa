import { EmptyState } from '@postern/ui';
import { Lock } from 'lucide-react';
import { use } from 'react';
import { Outlet } from 'react-router';
import type { Permission } from '../api/types';
import { RequireAdmission } from '../auth/requirements';
import { useSession } from '../auth/session';
import { Page } from '../layout/Page';
import { TenantContext, useTenant } from '../tenant/context';
import { NotFound } from './NotFound';

// These spare the user a page of refusals. The server checks every request itself.

function Forbidden({ children }: { children: string }) {
  return (
    <Page title="Not allowed">
      <EmptyState icon={<Lock />} title="You cannot open this page">
        {children}
      </EmptyState>
    </Page>
  );
}

export function RequireOperator() {
  return useSession().account.is_operator ? (
    <Outlet />
  ) : (
    <Forbidden>It is for the operators who run this portal.</Forbidden>
  );
}

export function RequireTenant() {
  const tenant = use(TenantContext);
  const { account } = useSession();
  if (!tenant) return <NotFound>There is no such tenant, or you are not one of its members.</NotFound>;
  if (tenant.standing.suspension && !account.is_operator) return <Forbidden>{tenant.standing.suspension}</Forbidden>;
  return <RequireAdmission />;
}

export function RequirePermission({ permission }: { permission: Permission }) {
  const tenant = useTenant();
  if (tenant.can(permission)) return <Outlet />;
  if (tenant.standing.withheld.includes(permission)) {
    const whose = tenant.standing.technician_of ? 'own admins' : 'provider, as it is a managed service';
    return <Forbidden>{`It is for the tenant’s ${whose}.`}</Forbidden>;
  }
  return (
    <Forbidden>{`Your role in ${tenant.name} does not include it. An administrator can change your role.`}</Forbidden>
  );
}
