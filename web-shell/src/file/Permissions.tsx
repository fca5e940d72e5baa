import {
  Box,
  Button,
  DataTable,
  EmptyState,
  formatCount,
  formatValue,
  Pager,
  QueryBoundary,
  Section,
  Text,
  Time,
  Untrusted,
  type Column,
} from '@postern/ui';
import { Check } from 'lucide-react';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { FileProfile, Schemas } from '../api/types';
import { ActionDialog } from '../items/ActionDialog';
import { ExposureBadge } from '../items/exposure';
import { useUrlState } from '../lib/useUrlState';
import { useTenant, useTenantQuery } from '../tenant/context';

type Row = Schemas['PermissionRow'];

const PAGE_SIZE = 20;
const KINDS: Record<string, string> = { group: 'Group', domain: 'Whole domain' };

const nameOf = ({ holder, username, email, userId, is_link }: Row) =>
  holder === 'anyone' ? 'Anyone with the link' : username || email || userId || (is_link ? 'A link' : '(unknown)');

function Holder({ row }: { row: Row }) {
  const name = nameOf(row);
  const facts = [
    row.email !== name && row.email,
    KINDS[row.holder],
    row.is_link && row.holder !== 'anyone' && 'By link',
  ];
  return (
    <>
      <Untrusted truncate fontWeight="medium">
        {name}
      </Untrusted>
      <Box fontSize="xs" color="fg.muted">
        <Untrusted truncate>{facts.filter(Boolean).join(' · ')}</Untrusted>
        {row.inherited_from && (
          <Text>
            Inherited from <Untrusted fontWeight="medium">{row.inherited_from}</Untrusted>
          </Text>
        )}
        {row.expires_at && (
          <Text>
            Until <Time value={row.expires_at} />
          </Text>
        )}
      </Box>
    </>
  );
}

const COLUMNS: Column<Row>[] = [
  { id: 'holder', header: 'Who', cell: (row) => <Holder row={row} /> },
  { id: 'exposure', header: 'Exposure', width: '7rem', cell: (row) => <ExposureBadge exposure={row.exposure} /> },
  {
    id: 'role',
    header: 'Role',
    width: '7rem',
    cell: (row) => <Untrusted truncate>{row.permissions.join(', ') || (row.is_owner ? 'owner' : '')}</Untrusted>,
  },
];

function Flag({ value }: { value: unknown }) {
  if (value === true) return <Check role="img" aria-hidden={false} aria-label="Yes" />;
  return <Text color="fg.subtle">{value === false ? 'No' : ''}</Text>;
}

/** Headers do not wrap, so a column is as wide as its label. */
const declaredColumn = ({ id, label, kind = 'flag' }: Schemas['PermissionField']): Column<Row> => ({
  id: `field ${id}`,
  header: label,
  width: `${Math.max(kind === 'flag' ? 3.5 : 10, 1.5 + label.length * 0.42)}rem`,
  cell: (row) => (kind === 'flag' ? <Flag value={row[id]} /> : <Untrusted truncate>{formatValue(row[id])}</Untrusted>),
});

export function Permissions({ item: file }: { item: FileProfile }) {
  const mayAct = useTenant().can('entities.quarantine') && file.actions.includes('remove_permission');
  const url = useUrlState();
  const page = Math.max(0, Math.trunc(Number(url.get('page'))) || 0);
  const goTo = (next: number) => () => url.set({ page: next > 0 ? String(next) : '' });
  const [removing, setRemoving] = useState<Row>();
  const params = {
    path: { app: 'common', kind_permissions: 'file_permissions' },
    query: { file_id: file.entityId, page, size: PAGE_SIZE },
  };
  const query = useTenantQuery(
    ['permissions', params],
    (api) => unwrap(api.GET('/api/v1/sql_queries/{app}/{kind_permissions}', { params })),
    { keepPrevious: true, live: true, staleTime: 0 },
  );
  const removal: Column<Row> = {
    id: 'remove',
    header: '',
    width: '5.5rem',
    align: 'end',
    cell: (row) =>
      row.is_removable && (
        <Button size="2xs" aria-haspopup="dialog" aria-label={`Remove ${nameOf(row)}`} onClick={() => setRemoving(row)}>
          Remove
        </Button>
      ),
  };
  return (
    <Section
      title="Permissions"
      description="The widest access comes first. What is inherited can be removed only where it comes from."
      flush
    >
      <QueryBoundary query={query} lines={6}>
        {({ rows, total_rows, permission_fields }) => {
          const columns = [...COLUMNS, ...permission_fields.map(declaredColumn), ...(mayAct ? [removal] : [])];
          return (
            <>
              <DataTable
                label="Permissions"
                columns={columns}
                rows={rows}
                rowKey={(row, at) => `${row.permission_id} ${at}`}
                stale={query.isPlaceholderData}
                minWidth={`${columns.reduce((sum, { width = '14rem' }) => sum + parseFloat(width), 0)}rem`}
                empty={<EmptyState title={page > 0 ? 'No more permissions' : 'Its app lists no permissions for it'} />}
              />
              {(total_rows > PAGE_SIZE || page > 0) && (
                <Pager
                  onPrevious={page > 0 ? goTo(page - 1) : undefined}
                  onNext={(page + 1) * PAGE_SIZE < total_rows ? goTo(page + 1) : undefined}
                >
                  Page {page + 1} · {formatCount(total_rows, 'permission')}
                </Pager>
              )}
            </>
          );
        }}
      </QueryBoundary>
      {removing && (
        <ActionDialog
          item={file}
          action="remove_permission"
          permission={{ id: removing.permission_id, holder: removing.email || nameOf(removing) }}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </Section>
  );
}
