import {
  DataTable,
  EmptyState,
  formatCount,
  PageHeader,
  Pager,
  QueryBoundary,
  Select,
  Surface,
  Text,
  type Column,
} from '@postern/ui';
import { useEffect, useState } from 'react';
import { useLocation } from 'react-router';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { useSession } from '../auth/session';
import { queueColumns, type QueueRow } from '../events/queueColumns';
import { QueueFilters, QueueViews, useQueueFilter } from '../events/QueueFilters';
import { TriageBar } from '../events/TriageBar';
import { useQueueSelection } from '../events/useQueueSelection';
import { EventTenants } from '../events/useTriage';
import { Page } from '../layout/Page';
import { useUrlState } from '../lib/useUrlState';
import { tenantPath, useTenantQuery } from '../tenant/context';
import { useCustomers } from './useCustomers';

interface QueueProps {
  page: Schemas['MergedPage'];
  me: string;
  stale: boolean;
}

function Queue({ page: { rows, total_rows, page_size }, me, stale }: QueueProps) {
  const url = useUrlState();
  // It also remembers the rows that have left the page, as undoing needs their tenants.
  const [eventTenants] = useState(() => new Map<string, string>());
  useEffect(() => {
    for (const { tenant, event_ids } of rows) event_ids.forEach((id) => eventTenants.set(id, tenant));
  }, [rows, eventTenants]);

  const tenantOf = (row: QueueRow) => rows.find((one) => one === row)?.tenant ?? '';
  const rowKey = (row: QueueRow) => `${tenantOf(row)}/${row.event.campaign}`;
  const selection = useQueueSelection(rows, rowKey, true);
  const tenantColumn: Column<QueueRow> = {
    id: 'tenant',
    header: 'Tenant',
    width: '9rem',
    cell: (row) => (
      <Text truncate title={tenantOf(row)}>
        {tenantOf(row)}
      </Text>
    ),
  };
  const columns = queueColumns({
    rowKey,
    eventPath: (row) => tenantPath(tenantOf(row), `events/${row.event.id}`),
    campaignPath: (row) => tenantPath(tenantOf(row), 'events'),
    campaignSearch: ({ event }) =>
      new URLSearchParams({ campaign: event.campaign, state: url.get('state') }).toString(),
    selection,
  }).flatMap((column) => (column.id === 'event' ? [tenantColumn, column] : column));
  const number = Number(url.get('page'));
  const goTo = (next: number) => () => url.set({ page: next > 0 ? String(next) : '' });
  return (
    <EventTenants value={eventTenants}>
      <TriageBar selection={selection} me={me} />
      <DataTable<QueueRow>
        label="Events"
        columns={columns}
        rows={rows}
        rowKey={rowKey}
        hotkeys
        stale={stale}
        minWidth="64rem"
        empty={<EmptyState title="No event matches in the tenants that you can work in" />}
      />
      {(rows.length > 0 || number > 0) && (
        <Pager
          onPrevious={number > 0 ? goTo(number - 1) : undefined}
          onNext={(number + 1) * page_size < total_rows ? goTo(number + 1) : undefined}
        >
          {formatCount(total_rows, 'row')}
        </Pager>
      )}
    </EventTenants>
  );
}

export default function EventsPage() {
  const url = useUrlState();
  const me = useSession().account.email;
  const { search } = useLocation();
  const filter = { ...useQueueFilter(), of_tenant: url.get('of_tenant') || undefined };
  const query = useTenantQuery(
    ['msp events', filter],
    (api, signal) => unwrap(api.GET('/api/v1/msp/events', { params: { query: filter }, signal })),
    { keepPrevious: true, live: true, staleTime: 0 },
  );
  const tenants = (useCustomers().data?.tenants ?? []).map(({ name }) => ({ value: name, label: name }));
  const chooseTenant = (
    <Select
      aria-label="Tenant"
      width="14rem"
      options={[{ value: '', label: 'All of your tenants' }, ...tenants]}
      value={url.get('of_tenant')}
      onChange={({ target }) => url.set({ of_tenant: target.value, page: '' })}
    />
  );
  return (
    <Page title="Shared queue">
      <PageHeader title="Shared queue" actions={chooseTenant} />
      <QueueViews counts={query.data?.counts} me={me} />
      <QueueFilters />
      <Surface>
        <QueryBoundary query={query} lines={8}>
          {(page) => <Queue key={search} page={page} me={me} stale={query.isPlaceholderData} />}
        </QueryBoundary>
      </Surface>
    </Page>
  );
}
