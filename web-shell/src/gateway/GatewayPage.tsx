import { Badge, Notice, PageHeader, QueryBoundary } from '@postern/ui';
import { useParams } from 'react-router';
import type { Schemas } from '../api/types';
import { NotFound } from '../app/NotFound';
import { Columns } from '../layout/Columns';
import { Page } from '../layout/Page';
import { ProfileTabs } from '../layout/ProfileTabs';
import { useTenant } from '../tenant/context';
import { Arc } from './Arc';
import { Journal } from './Journal';
import { LinkKey } from './LinkKey';
import { MailFlow } from './MailFlow';
import { Queue } from './Queue';
import { SettingsForm } from './SettingsForm';
import { useGateway } from './useGateway';

const TABS = [{ label: 'Set-up' }, { path: 'queue', label: 'Queue' }];

function SetUp({ gateway }: { gateway: Schemas['GatewayInfo'] }) {
  const { is_enabled, next_hop } = gateway.settings;
  const canManage = useTenant().can('policies.manage');
  const aside = (
    <>
      <MailFlow gateway={gateway} />
      <Journal gateway={gateway} />
      <Arc gateway={gateway} />
      {canManage && <LinkKey />}
    </>
  );
  return (
    <>
      {!gateway.listening_on && (
        <Notice tone="warning">
          No server listens for mail. An operator has to start one with <code>postern serve --smtp ADDRESS</code>.
        </Notice>
      )}
      {is_enabled && !next_hop && (
        <Notice tone="warning">Without a next hop, all mail but journal copies and reports is refused.</Notice>
      )}
      <Columns aside={aside}>
        <SettingsForm gateway={gateway} />
      </Columns>
    </>
  );
}

export default function GatewayPage() {
  const { tab } = useParams();
  const tenant = useTenant();
  const query = useGateway();
  if (!TABS.some(({ path }) => path === tab)) return <NotFound />;
  const isOn = query.data?.settings.is_enabled;
  return (
    <Page title="Gateway">
      <PageHeader
        title="Gateway"
        aside={query.data && <Badge colorPalette={isOn ? 'green' : 'gray'}>{isOn ? 'On' : 'Off'}</Badge>}
        description="Scans mail before it is delivered, and relays it to your mail server."
      />
      <ProfileTabs label="Parts of the gateway" base={tenant.path('gateway')} tabs={TABS} />
      {tab ? (
        <Queue />
      ) : (
        <QueryBoundary query={query} lines={8}>
          {(gateway) => <SetUp gateway={gateway} />}
        </QueryBoundary>
      )}
    </Page>
  );
}
