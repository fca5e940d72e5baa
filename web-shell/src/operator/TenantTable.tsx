import {
  DataTable,
  EmptyState,
  Flex,
  formatCount,
  HStack,
  Select,
  Surface,
  Text,
  Time,
  type Column,
} from '@postern/ui';
import { Network } from 'lucide-react';
import { RowLink } from '../lib/AppLink';
import { mentions } from '../lib/mentions';
import { SearchBox } from '../lib/SearchBox';
import { useUrlState } from '../lib/useUrlState';
import { Concerns, concernsOf, TenantBadges, type TenantOverview } from './TenantBadges';

const VIEWS = [
  { value: '', label: 'All tenants', has: () => true },
  { value: 'trouble', label: 'In trouble', has: (tenant: TenantOverview) => concernsOf(tenant).length > 0 },
  { value: 'grave', label: 'With high severity', has: (tenant: TenantOverview) => tenant.grave_events > 0 },
  { value: 'trial', label: 'On trial', has: (tenant: TenantOverview) => tenant.plan.deploymentMode === 'poc' },
  { value: 'suspended', label: 'Suspended', has: (tenant: TenantOverview) => !!tenant.suspended_at },
];

const isFound = ({ name, domains, plan }: TenantOverview, search: string) =>
  mentions([name, ...domains, plan.managed_by], search);

const Dash = () => <Text color="fg.subtle">–</Text>;

const columns = (pathOf: (name: string) => string): Column<TenantOverview>[] => [
  {
    id: 'name',
    header: 'Name',
    cell: (tenant) => (
      <>
        <HStack fontWeight="medium" wrap="wrap" rowGap="0">
          <RowLink to={pathOf(tenant.name)}>{tenant.name}</RowLink>
          <TenantBadges tenant={tenant} />
        </HStack>
        <Text truncate fontSize="xs" color="fg.muted">
          {tenant.domains.join(', ')}
          {tenant.plan.managed_by && ` · managed by ${tenant.plan.managed_by}`}
        </Text>
      </>
    ),
  },
  { id: 'health', header: 'Health', cell: (tenant) => <Concerns tenant={tenant} /> },
  {
    id: 'events',
    header: 'Open events',
    width: '9.5rem',
    align: 'end',
    cell: ({ open_events, grave_events }) => (
      <>
        {open_events.toLocaleString()}
        {grave_events > 0 && (
          <Text fontSize="xs" color="fg.error">
            {grave_events.toLocaleString()} high or critical
          </Text>
        )}
      </>
    ),
  },
  {
    id: 'held',
    header: 'Held mail',
    width: '6.5rem',
    align: 'end',
    cell: ({ holdings }) => holdings.held_mail.toLocaleString(),
  },
  {
    id: 'mail',
    header: 'Last mail',
    width: '9rem',
    align: 'end',
    cell: ({ last_mail_at }) => (last_mail_at ? <Time value={last_mail_at} relative /> : <Dash />),
  },
];

export function TenantTable({ tenants, pathOf }: { tenants: TenantOverview[]; pathOf: (name: string) => string }) {
  const url = useUrlState();
  const view = VIEWS.find(({ value }) => value === url.get('view'));
  const rows = tenants.filter((tenant) => (view?.has(tenant) ?? true) && isFound(tenant, url.get('search')));
  return (
    <>
      <Flex gap="2" wrap="wrap" align="center">
        <SearchBox
          label="Search name, domain or MSP"
          value={url.get('search')}
          onChange={(search) => url.set({ search }, { replace: true })}
        />
        <Select
          aria-label="Show"
          width="11rem"
          options={VIEWS}
          value={url.get('view')}
          onChange={({ target }) => url.set({ view: target.value })}
        />
        <Text color="fg.muted" ms="auto">
          {rows.length < tenants.length && `${rows.length} of `}
          {formatCount(tenants.length, 'tenant')}
        </Text>
      </Flex>
      <Surface>
        <DataTable
          label="Tenants"
          columns={columns(pathOf)}
          rows={rows}
          rowKey={({ id }) => id}
          hotkeys
          minWidth="52rem"
          empty={<EmptyState icon={<Network />} title={tenants.length > 0 ? 'No tenant matches' : 'No tenants yet'} />}
        />
      </Surface>
    </>
  );
}
