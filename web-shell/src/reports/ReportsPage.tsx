import {
  DataTable,
  EmptyState,
  PageHeader,
  Pager,
  QueryBoundary,
  Section,
  Text,
  Time,
  Untrusted,
  type Column,
} from '@postern/ui';
import { Users } from 'lucide-react';
import { Page } from '../layout/Page';
import { DialogButton } from '../lib/DialogButton';
import { usePaging } from '../lib/usePaging';
import { useTenant } from '../tenant/context';
import { ActiveUsersDialog } from './ActiveUsersDialog';
import { describeOutput } from './OutputFields';
import { RelayNotice } from './RelayNotice';
import { RunBadge, RunDetails, RunDownload, useRuns, type Run } from './runs';
import { Schedules } from './Schedules';

const COLUMNS: Column<Run>[] = [
  { id: 'time', header: 'Time', width: '9.5rem', cell: (run) => <Time value={run.due_at ?? run.created_at} /> },
  {
    id: 'label',
    header: 'Report',
    width: '24%',
    cell: ({ label, due_at, owner }) => (
      <>
        <Untrusted truncate>{label}</Untrusted>
        <Text color="fg.muted" fontSize="xs" truncate>
          {due_at ? 'Scheduled' : 'Asked for'} by <Untrusted>{owner.name}</Untrusted>
        </Text>
      </>
    ),
  },
  { id: 'state', header: 'State', width: '7rem', cell: (run) => <RunBadge run={run} /> },
  { id: 'details', header: 'Details', cell: (run) => <RunDetails run={run} /> },
  { id: 'format', header: 'Format', width: '9rem', cell: describeOutput },
  { id: 'file', header: '', width: '8rem', align: 'end', cell: (run) => <RunDownload run={run} /> },
];

export default function ReportsPage() {
  const tenant = useTenant();
  const { cursor, pager } = usePaging();
  const history = useRuns({ before: cursor || undefined });
  const next = history.data?.next;
  return (
    <Page title="Reports">
      <PageHeader
        title="Reports"
        description="Saved queries and the Summary Report, exported and mailed on a schedule."
        actions={
          tenant.can('directory.read') && (
            <DialogButton dialog={(close) => <ActiveUsersDialog onClose={close} />}>
              <Users /> Export active users
            </DialogButton>
          )
        }
      />
      <RelayNotice what="Reports">They are still written, and can be downloaded here.</RelayNotice>
      <Schedules />
      <Section title="History" description="Files are kept for 30 days." flush>
        <QueryBoundary query={history} lines={5}>
          {({ runs }) => (
            <DataTable
              label="History"
              columns={COLUMNS}
              rows={runs}
              rowKey={({ id }) => id}
              minWidth="64rem"
              empty={<EmptyState title="No report has run yet" />}
            />
          )}
        </QueryBoundary>
        {(cursor || next) && <Pager {...pager(next)} />}
      </Section>
    </Page>
  );
}
