import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { useUrlState } from '../lib/useUrlState';
import { useTenantQuery } from '../tenant/context';
import { readPeriod } from './period';

export type Dashboard = Schemas['Dashboard'];
export type Trend = Schemas['Trend'];
export type Figure = Schemas['Figure'];

/** The figures of the period in the address, for one app or for all. */
export function useDashboard(saas_id?: string) {
  const { from, to, time_zone } = readPeriod(useUrlState().get);
  const query = { saas_id, from, to, time_zone };
  return useTenantQuery(['dashboard', query], (api) => unwrap(api.GET('/api/v1/dashboard', { params: { query } })), {
    keepPrevious: true,
    staleTime: 0,
    live: true,
  });
}

export const useStatistics = () =>
  useTenantQuery(['statistics'], async (api) => (await unwrap(api.GET('/api/v1/apps/statistics'))).apps, {
    staleTime: 0,
  });
