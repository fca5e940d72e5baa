import { QueryBoundary } from '@postern/ui';
import { useMutation, useQuery } from '@tanstack/react-query';
import { globalApi, unwrap } from '../api/client';
import { queryClient } from '../api/queryClient';
import type { Schemas } from '../api/types';
import { FlagForm } from '../settings/FlagForm';

const ROUTE = '/api/v1/tenants/{name}/flags';

/** Lets an operator set and lock the flags of the tenant of that name. */
export function TenantFlags({ tenant }: { tenant: string }) {
  const params = { path: { name: tenant } };
  const query = useQuery({
    queryKey: ['tenant', tenant, 'operator flags'],
    queryFn: () => unwrap(globalApi.GET(ROUTE, { params })),
  });
  const save = useMutation({
    mutationFn: (body: Schemas['FlagChanges']) => unwrap(globalApi.PUT(ROUTE, { params, body })),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ['tenant'] }),
  });
  return (
    <QueryBoundary query={query} lines={8}>
      {({ flags }) => <FlagForm key={tenant} flags={flags} save={save} isOperator />}
    </QueryBoundary>
  );
}
