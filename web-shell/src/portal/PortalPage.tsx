import { QueryBoundary } from '@postern/ui';
import { useQuery } from '@tanstack/react-query';
import { useLocation } from 'react-router';
import { createApi, unwrap } from '../api/client';
import { ApiError, hasStatus } from '../api/errors';
import { BrandProvider } from '../app/brand';
import { unmetRequirement, WayIn } from '../auth/requirements';
import { Gate } from '../layout/Gate';
import { useUrlState } from '../lib/useUrlState';
import { PORTAL_KEY, VisitContext } from './api';
import { ConfirmLink } from './ConfirmLink';
import { HeldMail } from './HeldMail';
import { RequestLink } from './RequestLink';

/** Null for a stranger. A 404 is an account of another tenant, which makes its holder one here. */
async function fetchVisit(tenant: string | undefined) {
  try {
    return await unwrap(createApi(tenant).GET('/api/v1/portal/session'));
  } catch (error) {
    if (hasStatus(error, 401) || hasStatus(error, 404)) return null;
    throw error;
  }
}

export default function PortalPage() {
  const tenant = useUrlState().get('tenant') || undefined;
  // The token is in the fragment, which reaches no server's log.
  const token = useLocation().hash.slice(1);
  const session = useQuery({ queryKey: [...PORTAL_KEY, 'session', tenant], queryFn: () => fetchVisit(tenant) });

  if (token) return <ConfirmLink key={token} token={token} tenant={tenant} current={session.data} />;
  const { error } = session;
  const requirement = unmetRequirement(error);
  return (
    <BrandProvider brand={session.data?.brand} isLoading={session.isLoading}>
      {error instanceof ApiError && error.status === 403 ? (
        <Gate title="Held mail">
          {requirement ? <WayIn requirement={requirement} tenant={tenant} /> : error.message}
        </Gate>
      ) : (
        <QueryBoundary query={session} lines={0}>
          {(visit) =>
            visit ? (
              <VisitContext value={visit}>
                <HeldMail />
              </VisitContext>
            ) : (
              <RequestLink tenant={tenant} />
            )
          }
        </QueryBoundary>
      )}
    </BrandProvider>
  );
}
