// What the heat map shows, as its address holds it.
import { useState } from 'react';
import type { Condition } from '../api/types';
import { useUrlState } from '../lib/useUrlState';
import { allOf, toAddress, where } from '../query/selection';
import type { Period } from './places';

const DAY_MS = 86_400_000;
export const CACHE_MS = 300_000;

export const PERIODS = [
  { value: '', label: 'All time' },
  { value: '1', label: 'Last 24 hours' },
  { value: '7', label: 'Last 7 days' },
  { value: '30', label: 'Last 30 days' },
  { value: '90', label: 'Last 90 days' },
  { value: 'custom', label: 'Between two days' },
];

/** One app's logins of both outcomes, or every app's of one. */
export interface Filter extends Period {
  module?: string;
  fail?: boolean;
}

/** In the reader's time zone. */
function timeOf(day: string, clock: string) {
  const time = new Date(`${day}T${clock}`);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

export function useView() {
  const url = useUrlState();
  // Rounded, so that everyone who looks within the same five minutes asks for the same period.
  const [now] = useState(() => Math.floor(Date.now() / CACHE_MS) * CACHE_MS);
  const range = PERIODS.find(({ value }) => value === url.get('period'))?.value ?? '';
  const period: Period =
    range === 'custom'
      ? { from: timeOf(url.get('from'), '00:00'), to: timeOf(url.get('to'), '23:59:59.999') }
      : { from: range ? new Date(now - Number(range) * DAY_MS).toISOString() : undefined };
  const module = url.get('app');
  const filter: Filter = { ...period, ...(module ? { module } : { fail: url.get('show') === 'failed' }) };
  return { url, range, filter };
}

/** The query builder's path to the logins that the filter and these conditions leave. */
export function loginsPath({ module, fail, from, to }: Filter, ...more: Condition[]) {
  const conditions = [
    ...more,
    ...(module ? [where('source', 'is', module)] : []),
    ...(fail === undefined ? [] : [where('is_success', 'is', !fail)]),
    ...((from ?? to) ? [where('at', 'between', from ?? '1970-01-01', to ?? 'now')] : []),
  ];
  return `queries/new${toAddress({ query_entity_type: 'login', condition: allOf(...conditions) })}`;
}
