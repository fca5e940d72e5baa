import { unwrap } from '../api/client';
import { useTenantQuery } from '../tenant/context';

/** Those of the MSP's tenants, its own too, whose events the account can read. */
export const useCustomers = () => useTenantQuery(['msp tenants'], (api) => unwrap(api.GET('/api/v1/msp/tenants')));
