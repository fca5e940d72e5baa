import { unwrap } from '../api/client';
import { useTenant, useTenantQuery } from './context';

export function useDeploymentConfig() {
  const enabled = useTenant().can('policies.read');
  return useTenantQuery(['deployment config'], (api) => unwrap(api.GET('/api/v1/deployment_config')), { enabled });
}
