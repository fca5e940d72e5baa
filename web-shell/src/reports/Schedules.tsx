import { DataTable, EmptyState, HStack, QueryBoundary, Section, Text, Time, Untrusted, type Column } from '@postern/ui';
import { unwrap } from '../api/client';
import { AppLink } from '../lib/AppLink';
import { ConfirmButton } from '../lib/ConfirmButton';
import { RowDialogButton } from '../lib/DialogButton';
import { useTenant } from '../tenant/context';
import { describeOutput } from './OutputFields';
import { ScheduleDialog, useSchedules, type Schedule } from './ScheduleDialog';

function Controls({ schedule }: { schedule: Schedule }) {
  const { query_id: id, label, email_list, is_summary } = schedule;
  const { can } = useTenant();
  if (!can('queries.manage') || (is_summary && !can('events.read'))) return null;
  return (
    <HStack gap="0" justify="end">
      <ConfirmButton
        verb="Run now"
        target={`“${label}”`}
        destructive={false}
        action={(api) =>
          unwrap(
            is_summary
              ? api.POST('/api/v1/summary/schedule/run')
              : api.POST('/api/v1/query/{id}/schedule/run', { params: { path: { id } } }),
          )
        }
      >
        An extra report is written{email_list.length > 0 && ` and sent to ${email_list.join(', ')}`}.
      </ConfirmButton>
      <RowDialogButton
        aria-label={`Edit the schedule of ${label}`}
        dialog={(close) => (
          <ScheduleDialog queryId={is_summary ? undefined : id} label={label} stored={schedule} onClose={close} />
        )}
      >
        Edit
      </RowDialogButton>
    </HStack>
  );
}

export function Schedules() {
  const tenant = useTenant();
  const columns: Column<Schedule>[] = [
    {
      id: 'query',
      header: 'Report',
      width: '18%',
      cell: ({ query_id, label, is_summary }) => (
        <AppLink to={tenant.path(is_summary ? 'dashboards/summary' : `queries/${query_id}`)}>
          <Untrusted>{label}</Untrusted>
        </AppLink>
      ),
    },
    {
      id: 'when',
      header: 'When',
      width: '18%',
      cell: ({ text, time_zone }) => (
        <>
          {text}
          <Text color="fg.muted" fontSize="xs">
            {time_zone}
          </Text>
        </>
      ),
    },
    { id: 'next', header: 'Next', width: '9.5rem', cell: ({ next_run_at }) => <Time value={next_run_at} /> },
    {
      id: 'to',
      header: 'Recipients',
      cell: ({ email_list }) => <Untrusted truncate>{email_list.join(', ') || 'None'}</Untrusted>,
    },
    { id: 'format', header: 'Format', width: '9rem', cell: describeOutput },
    { id: 'owner', header: 'Owner', cell: ({ owner }) => <Untrusted truncate>{owner.name}</Untrusted> },
    { id: 'controls', header: '', width: '9rem', align: 'end', cell: (schedule) => <Controls schedule={schedule} /> },
  ];
  return (
    <Section title="Schedules" flush>
      <QueryBoundary query={useSchedules({ live: true })}>
        {(schedules) => (
          <DataTable
            label="Schedules"
            columns={columns}
            rows={schedules}
            rowKey={({ query_id }) => query_id}
            minWidth="64rem"
            empty={
              <EmptyState title="No schedules yet">
                Open a <AppLink to={tenant.path('queries')}>saved query</AppLink> and choose Schedule.
              </EmptyState>
            }
          />
        )}
      </QueryBoundary>
    </Section>
  );
}
