import { unwrap } from '../api/client';
import { useTenantQuery } from '../tenant/context';

/** The fields and operators of an entity type. Until they have come, it holds those of the last type. */
export function useQueryConfig(query_domain: string | null | undefined, include_copies = false) {
  const query = { query_domain: query_domain ?? undefined, include_copies };
  return useTenantQuery(
    ['query config', query],
    (api) => unwrap(api.GET('/api/v1/query/config', { params: { query } })),
    { keepPrevious: true },
  );
}

/** The values that the server suggests for a field. */
export const useChoicesOf = (type: string, field: string) =>
  useQueryConfig(type).data?.fields.find(({ id }) => id === field)?.field_values ?? [];
