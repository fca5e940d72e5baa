import { DataTable, EmptyState, humanise, QueryBoundary, Section, Time, Untrusted, type Column } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { useTenantQuery } from '../tenant/context';

const COLUMNS: Column<Schemas['TechnicianAccess']>[] = [
  { id: 'email', header: 'Email', cell: ({ email }) => <Untrusted truncate>{email}</Untrusted> },
  { id: 'name', header: 'Name', cell: ({ name }) => <Untrusted truncate>{name}</Untrusted> },
  { id: 'role', header: 'Role', width: '7rem', cell: ({ role_id }) => humanise(role_id) },
  { id: 'since', header: 'Since', width: '21rem', cell: ({ granted_at }) => <Time value={granted_at} relative /> },
];

/** For a customer's admin: who of its MSP has access. */
export function VisitingTechnicians() {
  const query = useTenantQuery(['technicians'], (api) => unwrap(api.GET('/api/v1/technicians')));
  return (
    <QueryBoundary query={query} lines={0}>
      {({ managed_by, technicians }) =>
        managed_by && (
          <Section
            title={`Technicians of ${managed_by}`}
            description="Your MSP decides who has access. What they do is in your audit log."
            flush
          >
            <DataTable
              label="Technicians"
              columns={COLUMNS}
              rows={technicians}
              rowKey={({ email }) => email}
              minWidth="48rem"
              empty={<EmptyState title="No technician has access" />}
            />
          </Section>
        )
      }
    </QueryBoundary>
  );
}
