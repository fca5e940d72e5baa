import { PageHeader, QueryBoundary } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { useSession } from '../auth/session';
import { Page } from '../layout/Page';
import { TenantFlags } from '../operator/TenantFlags';
import { useTenant, useTenantMutation, useTenantQuery } from '../tenant/context';
import { FlagForm } from './FlagForm';

function OwnFlags() {
  const query = useTenantQuery(['flags'], (api) => unwrap(api.GET('/api/v1/flags')));
  const save = useTenantMutation((api, body: Schemas['FlagChanges']) => unwrap(api.PUT('/api/v1/flags', { body })));
  return (
    <QueryBoundary query={query} lines={8}>
      {({ flags }) => <FlagForm flags={flags} save={save} />}
    </QueryBoundary>
  );
}

export default function FeaturesPage() {
  const [{ name }, { account }] = [useTenant(), useSession()];
  return (
    <Page title="Features" narrow>
      <PageHeader
        title="Features"
        description="Each holds on screen and in the API alike. Only an operator can change one that is locked."
      />
      {account.is_operator ? <TenantFlags tenant={name} /> : <OwnFlags />}
    </Page>
  );
}
