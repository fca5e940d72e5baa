import { CalendarClock } from 'lucide-react';
import { DialogButton } from '../lib/DialogButton';
import { useTenant } from '../tenant/context';
import { ScheduleDialog, useSchedules } from './ScheduleDialog';

/** Without a query, it schedules the Summary Report. */
export function ScheduleButton({ queryId, label }: { queryId?: string; label: string }) {
  const tenant = useTenant();
  const schedules = useSchedules();
  const stored = schedules.data?.find(({ query_id, is_summary }) => (queryId ? query_id === queryId : is_summary));
  if (!tenant.can('queries.manage') || !tenant.can('queries.export')) return null;
  if (!queryId && !tenant.can('events.read')) return null;
  return (
    <DialogButton
      disabled={!schedules.data}
      title={schedules.error?.message ?? stored?.text}
      dialog={(close) => <ScheduleDialog queryId={queryId} label={label} stored={stored} onClose={close} />}
    >
      <CalendarClock /> {stored ? `Scheduled ${stored.frequency}` : 'Schedule'}
    </DialogButton>
  );
}
