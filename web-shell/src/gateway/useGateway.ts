import { unwrap } from '../api/client';
import { useTenantQuery } from '../tenant/context';

export const useGateway = () => useTenantQuery(['gateway'], (api) => unwrap(api.GET('/api/v1/gateway')));
