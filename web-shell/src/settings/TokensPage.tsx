import {
  Badge,
  DataTable,
  EmptyState,
  PageHeader,
  QueryBoundary,
  Surface,
  Text,
  Time,
  Untrusted,
  type Column,
} from '@postern/ui';
import { KeyRound, Plus } from 'lucide-react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { ConfirmButton } from '../lib/ConfirmButton';
import { DialogButton } from '../lib/DialogButton';
import { useTenantQuery } from '../tenant/context';
import { NewTokenDialog } from './NewTokenDialog';
import { useRoles } from './roles';

export default function TokensPage() {
  const query = useTenantQuery(['tokens'], (api) => unwrap(api.GET('/api/v1/tokens')));
  const { nameOf, find, holdsAll } = useRoles();
  const permissionsOf = ({ role_id, scopes }: Schemas['ApiToken']) =>
    find(role_id)?.permissions.filter((permission) => scopes?.includes(permission) ?? true) ?? [];
  const columns: Column<Schemas['ApiToken']>[] = [
    { id: 'name', header: 'Name', cell: (token) => <Untrusted truncate>{token.name}</Untrusted> },
    {
      id: 'role',
      header: 'May',
      cell: (token) => (
        <>
          <Untrusted truncate>{nameOf(token.role_id)}</Untrusted>
          {permissionsOf(token).length < (find(token.role_id)?.permissions.length ?? 0) && (
            <Text fontSize="xs" color="fg.muted">
              Only {permissionsOf(token).join(', ') || 'what every member may'}
            </Text>
          )}
        </>
      ),
    },
    {
      id: 'creator',
      header: 'Created',
      cell: (token) => (
        <>
          <Untrusted truncate>{token.created_by}</Untrusted>
          <Text fontSize="xs" color="fg.muted">
            <Time value={token.created_at} relative />
          </Text>
        </>
      ),
    },
    {
      id: 'expires',
      header: 'Expires',
      width: '9rem',
      cell: ({ expires_at }) => {
        if (!expires_at) return 'Never';
        const hasExpired = Date.parse(expires_at) <= query.dataUpdatedAt;
        return hasExpired ? <Badge colorPalette="orange">Expired</Badge> : <Time value={expires_at} relative />;
      },
    },
    {
      id: 'used',
      header: 'Last used',
      width: '9rem',
      cell: (token) => (token.last_used_at ? <Time value={token.last_used_at} relative /> : 'Never'),
    },
    {
      id: 'actions',
      header: '',
      width: '6rem',
      align: 'end',
      cell: (token) =>
        holdsAll(permissionsOf(token)) && (
          <ConfirmButton
            verb="Revoke"
            target={token.name}
            action={(api) => unwrap(api.DELETE('/api/v1/tokens/{id}', { params: { path: { id: token.id } } }))}
          >
            Whatever uses this token stops working at once.
          </ConfirmButton>
        ),
    },
  ];
  return (
    <Page title="API tokens" narrow>
      <PageHeader
        title="API tokens"
        description={
          <>
            For scripts, which send <code>Authorization: Bearer TOKEN</code>. The routes are listed at{' '}
            <code>/api/v1/openapi.json</code>.
          </>
        }
        actions={
          <DialogButton primary dialog={(close) => <NewTokenDialog onClose={close} />}>
            <Plus /> New token
          </DialogButton>
        }
      />
      <Surface>
        <QueryBoundary query={query}>
          {({ tokens }) => (
            <DataTable
              label="API tokens"
              columns={columns}
              rows={tokens}
              rowKey={({ id }) => id}
              minWidth="48rem"
              empty={<EmptyState icon={<KeyRound />} title="No tokens yet" />}
            />
          )}
        </QueryBoundary>
      </Surface>
    </Page>
  );
}
