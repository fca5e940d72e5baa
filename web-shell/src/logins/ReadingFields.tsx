import { FormField, Grid, Select, TextField } from '@postern/ui';
import type { Schemas } from '../api/types';
import { zoneOptions } from '../lib/timeZones';

/** How to read an export, where the file does not say. */
export interface Reading {
  columns?: Record<string, string>;
  success?: string;
  all_successful?: boolean;
  date_order?: 'day_first' | 'month_first';
  time_zone?: string;
}

const FIELDS = {
  time: 'Time',
  user: 'User',
  result: 'Result',
  ip_address: 'IP address',
  date: 'Date, if apart from the time',
  reason: 'Why it failed',
  application: 'Application',
  user_agent: 'Browser',
  city: 'City',
  region: 'Region',
  country: 'Country code',
  latitude: 'Latitude',
  longitude: 'Longitude',
};
const ORDERS = [
  { value: '', label: 'As the file shows' },
  { value: 'day_first', label: 'Day first' },
  { value: 'month_first', label: 'Month first' },
];
const ZONES = [{ value: '', label: 'UTC' }, ...zoneOptions()];
/** No heading has a space at its start. */
const ALL_SUCCESSFUL = { value: ' all', label: 'None: all are successful' };

interface ReadingFieldsProps {
  report: Schemas['ImportedLogins'];
  reading: Reading;
  onChange: (reading: Reading) => void;
}

export function ReadingFields({ report, reading, onChange }: ReadingFieldsProps) {
  const isTable = report.headings.length > 0;
  if (!isTable && report.refusal?.code !== 'ambiguous_date' && !reading.date_order) return null;
  const columns = reading.columns ?? report.columns;
  const headings = [...new Set(report.headings)].filter(Boolean).map((value) => ({ value, label: value }));
  function map(field: string, heading: string) {
    const isAll = heading === ALL_SUCCESSFUL.value;
    const all_successful = field === 'result' ? isAll : reading.all_successful;
    const unmapped = Object.fromEntries(Object.keys(FIELDS).map((field) => [field, '']));
    onChange({ ...reading, all_successful, columns: { ...unmapped, ...columns, [field]: isAll ? '' : heading } });
  }
  return (
    <Grid templateColumns="repeat(auto-fill, minmax(11rem, 1fr))" gap="3">
      {isTable &&
        Object.entries(FIELDS).map(([field, label]) => (
          <FormField key={field} label={label}>
            <Select
              options={[{ value: '', label: '–' }, ...headings, ...(field === 'result' ? [ALL_SUCCESSFUL] : [])]}
              value={field === 'result' && reading.all_successful ? ALL_SUCCESSFUL.value : (columns[field] ?? '')}
              onChange={({ target }) => map(field, target.value)}
            />
          </FormField>
        ))}
      {isTable && (
        <TextField
          label="Results that mean success"
          size="xs"
          placeholder="success, ok"
          value={reading.success ?? ''}
          onChange={({ target }) => onChange({ ...reading, success: target.value || undefined })}
        />
      )}
      <FormField label="Order in dates">
        <Select
          options={ORDERS}
          value={reading.date_order ?? ''}
          onChange={({ target }) =>
            onChange({ ...reading, date_order: (target.value || undefined) as Reading['date_order'] })
          }
        />
      </FormField>
      {isTable && (
        <FormField label="Zone, if the times name none">
          <Select
            options={ZONES}
            value={reading.time_zone ?? ''}
            onChange={({ target }) => onChange({ ...reading, time_zone: target.value || undefined })}
          />
        </FormField>
      )}
    </Grid>
  );
}
