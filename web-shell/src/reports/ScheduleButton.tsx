import { CalendarClock } from 'lucide-react';
import { DialogButton } from '../lib/DialogButton';
import { useTenant } from '../tenant/context';
import { ScheduleDialog, useSchedules } from './ScheduleDialog';

interface ScheduleButtonProps {
  queryId?: string;
  label: string;
  /** Why it cannot be used now. */
  obstacle?: string;
}

/** Without a query, it schedules the Summary Report. */
export function ScheduleButton({ queryId, label, obstacle }: ScheduleButtonProps) {
  const tenant = useTenant();
  const schedules = useSchedules();
  const stored = schedules.data?.find(({ query_id, is_summary }) => (queryId ? query_id === queryId : is_summary));
  if (!tenant.can('queries.manage') || !tenant.can('queries.export')) return null;
  if (!queryId && !tenant.can('events.read')) return null;
  return (
    <DialogButton
      disabled={!schedules.data || !!obstacle}
      title={obstacle ?? schedules.error?.message ?? stored?.text}
      dialog={(close) => <ScheduleDialog queryId={queryId} label={label} stored={stored} onClose={close} />}
    >
      <CalendarClock /> {stored ? `Scheduled ${stored.frequency}` : 'Schedule'}
    </DialogButton>
  );
}
