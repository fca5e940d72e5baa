import {
  Button,
  FormDialog,
  FormField,
  HStack,
  Notice,
  Select,
  TextField,
  Time,
  type FormValues,
  WEEKDAYS,
} from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { useSession } from '../auth/session';
import { splitList } from '../lib/splitList';
import { localZone, zoneOptions } from '../lib/timeZones';
import { useTenantMutation, useTenantQuery } from '../tenant/context';
import { OutputFields, readOutput } from './OutputFields';
import { RelayNotice } from './RelayNotice';

export type Schedule = Schemas['Schedule'];

export const useSchedules = ({ live = false } = {}) =>
  useTenantQuery(['schedules'], async (api) => (await unwrap(api.GET('/api/v1/schedules'))).schedules, { live });

const numbered = (labels: string[], first: number) => labels.map((label, at) => ({ value: String(first + at), label }));
const DAYS = numbered(WEEKDAYS, 0);
const WEEKS = numbered(['First', 'Second', 'Third', 'Fourth'], 1);
const FREQUENCIES = ['Daily', 'Weekly', 'Monthly'].map((label) => ({ value: label.toLowerCase(), label }));

function CadenceFields({ stored }: { stored?: Schedule }) {
  const [frequency, setFrequency] = useState<string>(stored?.frequency ?? 'weekly');
  const zone = stored?.time_zone ?? localZone();
  return (
    <>
      <HStack align="start" gap="3">
        <FormField label="Frequency">
          <Select
            name="frequency"
            size="sm"
            options={FREQUENCIES}
            value={frequency}
            onChange={({ target }) => setFrequency(target.value)}
          />
        </FormField>
        {frequency === 'monthly' && (
          <FormField label="Week">
            <Select name="week" size="sm" options={WEEKS} defaultValue={stored?.week ?? 1} />
          </FormField>
        )}
        {frequency !== 'daily' && (
          <FormField label="Day">
            <Select name="day" size="sm" options={DAYS} defaultValue={stored?.day ?? 1} />
          </FormField>
        )}
      </HStack>
      <HStack align="start" gap="3">
        <TextField label="Time" name="time" type="time" defaultValue={stored?.time ?? '08:00'} required />
        <FormField label="Time zone">
          <Select name="time_zone" size="sm" options={zoneOptions('UTC', zone)} defaultValue={zone} />
        </FormField>
      </HStack>
    </>
  );
}

interface ScheduleDialogProps {
  /** Left out for the Summary Report. */
  queryId?: string;
  label: string;
  stored?: Schedule;
  onClose: () => void;
}

export function ScheduleDialog({ queryId, label, stored, onClose }: ScheduleDialogProps) {
  const { email } = useSession().account;
  const params = queryId && { path: { id: queryId } };
  const save = useTenantMutation((api, value: FormValues) => {
    const body = {
      frequency: value('frequency') as Schemas['Frequency'],
      week: Number(value('week')),
      day: Number(value('day')),
      time: value('time'),
      time_zone: value('time_zone'),
      email_list: splitList(value('recipients')),
      ...readOutput(value),
    };
    return unwrap(
      params ? api.PUT('/api/v1/query/{id}/schedule', { params, body }) : api.PUT('/api/v1/summary/schedule', { body }),
    );
  });
  const remove = useTenantMutation(
    (api) =>
      unwrap(params ? api.DELETE('/api/v1/query/{id}/schedule', { params }) : api.DELETE('/api/v1/summary/schedule')),
    onClose,
  );
  const relay = <RelayNotice what="Reports">They are still written, and can be downloaded under Reports.</RelayNotice>;
  const outcome = save.data && (
    <>
      <Notice tone="success">
        {save.data.text} ({save.data.time_zone}). The next report is due <Time value={save.data.next_run_at} relative />
        .
      </Notice>
      {relay}
    </>
  );
  return (
    <FormDialog
      title={`Schedule ${label}`}
      submitLabel="Save schedule"
      state={{ isPending: save.isPending, error: save.error ?? remove.error }}
      outcome={outcome}
      onSubmit={(value) => save.mutate(value)}
      onClose={onClose}
    >
      {relay}
      <CadenceFields stored={stored} />
      <TextField
        label="Recipients"
        name="recipients"
        defaultValue={stored ? stored.email_list.join(', ') : email}
        help={
          queryId
            ? 'They get every row of the saved query that you may see when it runs.'
            : 'They get the figures of the last whole day, seven days or calendar month.'
        }
      />
      <OutputFields stored={stored} />
      {stored && (
        <Button alignSelf="start" color="fg.error" loading={remove.isPending} onClick={() => remove.mutate()}>
          Remove the schedule
        </Button>
      )}
    </FormDialog>
  );
}
