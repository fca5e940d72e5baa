// The period of a dashboard, kept in the address.
import { formatDate } from '@postern/ui';
import { localZone } from '../lib/timeZones';

/** Whole days, both included. */
export interface Days {
  from: string;
  to: string;
}

const lastDays = (count: number) => (today: Date) =>
  between(new Date(today.getFullYear(), today.getMonth(), today.getDate() - count + 1), today);
const between = (from: Date, to: Date): Days => ({ from: formatDate(from), to: formatDate(to) });
const USUAL = { value: '30d', label: 'Last 30 days', days: lastDays(30) };

export const PRESETS = [
  { value: 'today', label: 'Today', days: lastDays(1) },
  { value: '7d', label: 'Last 7 days', days: lastDays(7) },
  USUAL,
  { value: '90d', label: 'Last 90 days', days: lastDays(90) },
  { value: '365d', label: 'Last 365 days', days: lastDays(365) },
  {
    value: 'month',
    label: 'Last month',
    days: (today: Date) =>
      between(new Date(today.getFullYear(), today.getMonth() - 1), new Date(today.getFullYear(), today.getMonth(), 0)),
  },
];
export const CUSTOM = 'custom';

export function readPeriod(get: (name: string) => string, today = new Date()) {
  const preset = PRESETS.find(({ value }) => value === get('period')) ?? USUAL;
  const isCustom = !!(get('from') && get('to'));
  return {
    choice: isCustom ? CUSTOM : preset.value,
    ...(isCustom ? { from: get('from'), to: get('to') } : preset.days(today)),
    time_zone: get('time_zone') || localZone(),
  };
}
