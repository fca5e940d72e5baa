import { useQueries, type UseQueryResult } from '@tanstack/react-query';
import type { Schemas } from '../api/types';
import { useTenant } from '../tenant/context';
import { loadSet, type LoginSet } from './places';
import { CACHE_MS, type Filter } from './view';

/** Outside the hook, so that `sets` keeps its identity until a result changes. */
const combine = (results: UseQueryResult<LoginSet>[]) => ({
  sets: results.flatMap(({ data }) => data ?? []),
  errors: results.map(({ error }) => error),
  isLoading: results.some(({ isLoading }) => isLoading),
  isFetching: results.some(({ isFetching }) => isFetching),
});

/** Each set loads by itself, so that one app's failure leaves the others drawn. */
export function useSets(apps: Schemas['LoginSource'][], { module, fail, from, to }: Filter) {
  const { name, api } = useTenant();
  const wanted = apps
    .filter(({ app_id }) => !module || app_id === module)
    .flatMap((app) => (fail === undefined ? [false, true] : [fail]).map((fail) => ({ app, fail })));
  const { errors, ...loaded } = useQueries({
    queries: wanted.map(({ app, fail }) => {
      const set = { module: app.app_id, fail, from, to };
      return { queryKey: ['tenant', name, 'heat map', set], queryFn: () => loadSet(api, set), staleTime: CACHE_MS };
    }),
    combine,
  });
  const failures = wanted.flatMap((set, at) => (errors[at] ? [{ ...set, error: errors[at] }] : []));
  return { ...loaded, failures };
}
