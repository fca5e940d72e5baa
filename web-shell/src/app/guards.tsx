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
  return use(TenantContext) ? (
    <RequireAdmission />
  ) : (
    <NotFound>There is no such tenant, or you are not one of its members.</NotFound>
  );
}

export function RequirePermission({ permission }: { permission: Permission }) {
  const tenant = useTenant();
  if (tenant.can(permission)) return <Outlet />;
  return (
    <Forbidden>{`Your role in ${tenant.name} does not include it. An administrator can change your role.`}</Forbidden>
  );
}
