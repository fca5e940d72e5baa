import {
  DataTable,
  EmptyState,
  formatValue,
  humanise,
  Pager,
  QueryBoundary,
  Surface,
  Text,
  Untrusted,
  type Column,
  type QueryState,
} from '@postern/ui';
import { ScrollText } from 'lucide-react';
import type { Schemas } from '../api/types';
import { itemWording } from '../items/deeds';
import { MutedTime } from '../lib/MutedTime';
import { usePaging } from '../lib/usePaging';

function describe(details: Record<string, unknown>) {
  const given = Object.entries(details).filter(([, value]) => value != null);
  return given.map(([key, value]) => `${humanise(key)}: ${formatValue(value)}`).join(' · ');
}

const COLUMNS: Column<Schemas['AuditEntry']>[] = [
  {
    id: 'at',
    header: 'Time',
    width: '9.5rem',
    cell: ({ at }) => <MutedTime value={at} />,
  },
  { id: 'actor', header: 'Who', width: '16%', cell: ({ actor }) => <Untrusted truncate>{actor}</Untrusted> },
  {
    id: 'kind',
    header: 'As',
    width: '7.5rem',
    cell: ({ actor_kind }) => (
      <Text color="fg.muted">{actor_kind === 'api_token' ? 'API token' : humanise(actor_kind)}</Text>
    ),
  },
  {
    id: 'action',
    header: 'Action',
    width: '10.5rem',
    cell: (entry) => <Untrusted fontWeight="medium">{itemWording(entry)?.title ?? humanise(entry.action)}</Untrusted>,
  },
  { id: 'target', header: 'Target', width: '16%', cell: ({ target }) => <Untrusted truncate>{target}</Untrusted> },
  {
    id: 'details',
    header: 'Details',
    cell: ({ details }) => (
      <Untrusted dir="ltr" fontSize="xs" color="fg.muted">
        {describe(details)}
      </Untrusted>
    ),
  },
];

export function AuditTable({ query }: { query: QueryState<Schemas['AuditPage']> }) {
  const { cursor, pager } = usePaging();
  const next = query.data?.next;
  return (
    <Surface>
      <QueryBoundary query={query} lines={8}>
        {({ entries }) => (
          <DataTable
            label="Audit log"
            columns={COLUMNS}
            rows={entries}
            rowKey={({ id }) => id}
            minWidth="64rem"
            empty={<EmptyState icon={<ScrollText />} title="No entries found" />}
          />
        )}
      </QueryBoundary>
      {(cursor || next) && <Pager {...pager(next)} />}
    </Surface>
  );
}
