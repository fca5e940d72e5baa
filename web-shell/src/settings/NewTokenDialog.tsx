import { CheckboxField, CopyField, FormDialog, FormField, Select, Text, TextField, type FormValues } from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Permission } from '../api/types';
import { useTenant, useTenantMutation } from '../tenant/context';
import { PermissionPicker } from './PermissionPicker';
import { RoleField, useRoles } from './roles';

const DAY_MS = 24 * 3600 * 1000;
const LIFETIMES = [
  ...[7, 30, 90, 365].map((days) => ({ value: String(days), label: `In ${days} days` })),
  { value: '', label: 'Never' },
];

export function NewTokenDialog({ onClose }: { onClose: () => void }) {
  const tenant = useTenant();
  const { find, mayGrant } = useRoles();
  const [role, setRole] = useState(mayGrant('analyst') ? 'analyst' : tenant.role_id);
  const [scopes, setScopes] = useState<Permission[]>();
  const create = useTenantMutation((api, value: FormValues) => {
    const expires_at = value('days') ? new Date(Date.now() + Number(value('days')) * DAY_MS).toISOString() : null;
    return unwrap(api.POST('/api/v1/tokens', { body: { name: value('name'), role_id: role, scopes, expires_at } }));
  });
  const outcome = create.data && (
    <>
      <Text>Copy it now: it is not shown again.</Text>
      <CopyField label="API token" value={create.data.token} />
    </>
  );
  function changeRole(id: string) {
    setRole(id);
    setScopes(scopes?.filter((scope) => find(id)?.permissions.includes(scope)));
  }
  return (
    <FormDialog
      wide={!!scopes && !outcome}
      title="New API token"
      submitLabel="Create token"
      state={create}
      outcome={outcome}
      onSubmit={(value) => create.mutate(value)}
      onClose={onClose}
    >
      <TextField
        label="Name"
        name="name"
        help="What will use it. The audit log shows this name."
        autoComplete="off"
        required
      />
      <RoleField initial={role} onChange={changeRole} />
      <FormField label="Expires">
        <Select name="days" size="sm" options={LIFETIMES} defaultValue="90" />
      </FormField>
      <CheckboxField
        name="is_scoped"
        label="Allow it only some of these permissions"
        onChange={({ target }) => setScopes(target.checked ? [] : undefined)}
      />
      {scopes && <PermissionPicker value={scopes} offered={find(role)?.permissions ?? []} onChange={setScopes} />}
    </FormDialog>
  );
}
