import { Text } from '@postern/ui';
import { TriangleAlert } from 'lucide-react';
import { useSession } from '../auth/session';
import { AppLink } from '../lib/AppLink';
import { useTenant } from '../tenant/context';
import { useDeploymentConfig } from '../tenant/deployment';
import { Banner } from './Banner';

/** Warns of a trial or a licence that is ending, and reminds an operator of a suspension. */
export function StandingBanner() {
  const { name, standing } = useTenant();
  const isOperator = useSession().account.is_operator;
  const expiries = useDeploymentConfig().data?.expiries ?? [];
  const suspension = isOperator && standing.suspension;
  if (!suspension && expiries.length === 0) return null;
  const isOver = suspension || expiries.some(({ days_left }) => days_left === 0);
  return (
    <Banner colorPalette={isOver ? 'red' : 'orange'} _print={{ display: 'none' }}>
      <TriangleAlert />
      <Text flex="1">
        {suspension || (
          <>
            <strong>{expiries.map(({ summary }) => `${summary}.`).join(' ')}</strong> Mail is still scanned and
            delivered afterwards. The portal’s operator can extend it.
          </>
        )}
      </Text>
      {isOperator && <AppLink to={`/operator/tenants/${encodeURIComponent(name)}`}>Manage</AppLink>}
    </Banner>
  );
}
