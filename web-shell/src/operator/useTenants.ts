import { useMutation, useQuery } from '@tanstack/react-query';
import { globalApi, unwrap } from '../api/client';
import { useTenant } from '../tenant/context';
import { refreshOperator } from './dialogs';

export const TENANTS_PATH = '/operator/tenants';
export const consolePath = (name: string) => `${TENANTS_PATH}/${encodeURIComponent(name)}`;

/** The parameters of the operator's routes about one tenant. */
export const aboutTenant = (name: string) => ({ params: { path: { name } } });

export const useTenants = () =>
  useQuery({ queryKey: ['operator', 'tenants'], queryFn: () => unwrap(globalApi.GET('/api/v1/tenants')) });

/** An operator's change to the tenant in context, which the console and the tenant's own screens both show. */
export function useOperatorChange<Input = void>(change: (input: Input) => Promise<unknown>, onSuccess?: () => void) {
  const { refresh } = useTenant();
  return useMutation({
    mutationFn: change,
    onSuccess: async () => {
      await Promise.all([refreshOperator(), refresh()]);
      onSuccess?.();
    },
  });
}
