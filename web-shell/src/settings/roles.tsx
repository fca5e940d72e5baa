import { FormField, QueryBoundary, Select } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Permission } from '../api/types';
import { useTenant, useTenantQuery } from '../tenant/context';

export function useRoles() {
  const tenant = useTenant();
  const query = useTenantQuery(['roles'], (api) => unwrap(api.GET('/api/v1/roles')));
  const roles = query.data?.roles ?? [];
  const find = (id: string) => roles.find(({ role_id }) => role_id === id);
  /** Nobody grants, changes or takes away more than they hold. */
  const holdsAll = (permissions: Permission[]) => permissions.every(tenant.can);
  const grantable = roles.filter(({ permissions }) => holdsAll(permissions));
  return {
    query,
    find,
    holdsAll,
    options: grantable.map((role) => ({ value: role.role_id, label: role.role_name })),
    nameOf: (id: string) => find(id)?.role_name ?? '',
    mayGrant: (id: string) => grantable.some(({ role_id }) => role_id === id),
  };
}

interface RoleFieldProps {
  initial?: string;
  onChange?: (id: string) => void;
}

/** The form field `role`, which offers the roles that the user may grant. */
export function RoleField({ initial = 'analyst', onChange }: RoleFieldProps) {
  const { query, options } = useRoles();
  return (
    <QueryBoundary query={query} lines={1}>
      {() => (
        <FormField label="Role">
          <Select
            name="role"
            size="sm"
            options={options}
            defaultValue={initial}
            onChange={({ target }) => onChange?.(target.value)}
          />
        </FormField>
      )}
    </QueryBoundary>
  );
}
