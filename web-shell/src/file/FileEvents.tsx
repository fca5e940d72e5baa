import { DataTable, EmptyState, QueryBoundary, Section, Untrusted, type Column } from '@postern/ui';
import { unwrap } from '../api/client';
import type { FileProfile, RowOf } from '../api/types';
import { Mailbox } from '../email/Mailbox';
import { MutedTime } from '../lib/MutedTime';
import { useTenantQuery } from '../tenant/context';

const MAX_SHOWN = 200;

const COLUMNS: Column<RowOf<'/api/v1/sql_queries/{app}/file_events'>>[] = [
  {
    id: 'time',
    header: 'Time',
    width: '9.5rem',
    cell: ({ time }) => <MutedTime value={time} />,
  },
  {
    id: 'user',
    header: 'Who',
    width: '30%',
    cell: ({ user: { fullName, email, id } }) => <Mailbox name={fullName} address={email || id} />,
  },
  { id: 'description', header: 'What happened', cell: ({ description }) => <Untrusted>{description}</Untrusted> },
  {
    id: 'type',
    header: 'Type',
    width: '16%',
    cell: ({ eventType }) => (
      <Untrusted truncate color="fg.muted">
        {eventType}
      </Untrusted>
    ),
  },
  {
    id: 'ip',
    header: 'IP address',
    width: '10rem',
    cell: ({ ip_address }) => <Untrusted mono>{ip_address ?? ''}</Untrusted>,
  },
];

export function FileEvents({ item: file }: { item: FileProfile }) {
  const params = { path: { app: 'common' }, query: { file_id: file.entityId, size: MAX_SHOWN } };
  const query = useTenantQuery(
    ['file events', file.entityId],
    (api) => unwrap(api.GET('/api/v1/sql_queries/{app}/file_events', { params })),
    { live: true },
  );
  const which = query.data?.rows.length === MAX_SHOWN ? ` These are the newest ${MAX_SHOWN}; a query finds all.` : '';
  return (
    <Section title="File events" description={`What people have done to it, as its app logged it.${which}`} flush>
      <QueryBoundary query={query} lines={6}>
        {({ rows }) => (
          <DataTable
            label="File events"
            columns={COLUMNS}
            rows={rows}
            rowKey={(_, at) => String(at)}
            minWidth="56rem"
            empty={<EmptyState title="Its app has reported no events for it" />}
          />
        )}
      </QueryBoundary>
    </Section>
  );
}
