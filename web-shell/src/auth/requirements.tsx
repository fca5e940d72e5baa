import { EmptyState } from '@postern/ui';
import { ShieldAlert } from 'lucide-react';
import { Outlet, useLocation } from 'react-router';
import { unwrap } from '../api/client';
import { hasCode } from '../api/errors';
import { Page } from '../layout/Page';
import { AppLink } from '../lib/AppLink';
import { useTenant, useTenantQuery } from '../tenant/context';
import { ssoPath } from './sso';

const REQUIREMENTS = ['sso_required', 'totp_required'] as const;
type Requirement = (typeof REQUIREMENTS)[number];

/** What a tenant asks of a session that it has refused. */
export const unmetRequirement = (error: unknown) => REQUIREMENTS.find((code) => hasCode(error, code)) ?? null;

export function WayIn({ requirement, tenant }: { requirement: Requirement; tenant?: string }) {
  const { pathname, search } = useLocation();
  return requirement === 'sso_required' ? (
    <>
      A password does not open it. <AppLink to={ssoPath(tenant, pathname + search)}>Use single sign-on</AppLink>.
    </>
  ) : (
    <>
      It requires a code from an authenticator app. <AppLink to="/account">Set up two-step sign-in</AppLink>.
    </>
  );
}

/** Shows the way in, in place of a page of refusals. */
export function RequireAdmission() {
  const { name } = useTenant();
  const { data: requirement } = useTenantQuery(['admission'], (api) =>
    unwrap(api.GET('/api/v1/tenant')).then(() => null, unmetRequirement),
  );
  if (!requirement) return <Outlet />;
  return (
    <Page title="One more step">
      <EmptyState icon={<ShieldAlert />} title={`One more step to open ${name}`}>
        <WayIn requirement={requirement} tenant={name} />
      </EmptyState>
    </Page>
  );
}
