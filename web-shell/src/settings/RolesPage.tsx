import {
  Badge,
  Button,
  DataTable,
  Dialog,
  formatCount,
  FormDialog,
  HStack,
  PageHeader,
  QueryBoundary,
  Surface,
  Text,
  TextField,
  Untrusted,
  type Column,
} from '@postern/ui';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Permission, Schemas } from '../api/types';
import { refreshSession } from '../auth/session';
import { Page } from '../layout/Page';
import { ConfirmButton } from '../lib/ConfirmButton';
import { DialogButton, RowDialogButton } from '../lib/DialogButton';
import { useTenant, useTenantMutation } from '../tenant/context';
import { PermissionPicker } from './PermissionPicker';
import { useRoles } from './roles';

type Role = Schemas['TenantRole'];

const byId = (id: string) => ({ params: { path: { id } } });

interface RoleDialogProps {
  edited?: Role;
  initial?: Permission[];
  onClose: () => void;
}

function RoleDialog({ edited, initial, onClose }: RoleDialogProps) {
  const tenant = useTenant();
  const [permissions, setPermissions] = useState(edited?.permissions ?? initial ?? []);
  const save = useTenantMutation((api, role_name: string) => {
    const body = { role_name, permissions };
    const saved = edited
      ? api.PUT('/api/v1/roles/{id}', { ...byId(edited.role_id), body })
      : api.POST('/api/v1/roles', { body });
    // It may be the user's own role.
    return unwrap(saved).then(refreshSession);
  }, onClose);
  return (
    <FormDialog
      wide
      title={edited ? `Edit ${edited.role_name}` : 'New role'}
      submitLabel={edited ? 'Save' : 'Create role'}
      state={save}
      onSubmit={(value) => save.mutate(value('name'))}
      onClose={onClose}
    >
      <TextField label="Role name" name="name" defaultValue={edited?.role_name} maxW="sm" autoComplete="off" required />
      <PermissionPicker value={permissions} offered={tenant.permissions} onChange={setPermissions} />
    </FormDialog>
  );
}

function RoleActions({ role }: { role: Role }) {
  const isWithinReach = useRoles().mayGrant(role.role_id);
  const isEditable = role.is_custom && isWithinReach;
  const view = (close: () => void) => (
    <Dialog wide title={role.role_name} onClose={close}>
      <PermissionPicker value={role.permissions} offered={[]} />
      <Button alignSelf="end" onClick={close}>
        Close
      </Button>
    </Dialog>
  );
  return (
    <>
      <RowDialogButton
        aria-label={`${isEditable ? 'Edit' : 'View'} ${role.role_name}`}
        dialog={isEditable ? (close) => <RoleDialog edited={role} onClose={close} /> : view}
      >
        {isEditable ? 'Edit' : 'View'}
      </RowDialogButton>
      {isWithinReach && (
        <RowDialogButton
          aria-label={`Copy ${role.role_name}`}
          dialog={(close) => <RoleDialog initial={role.permissions} onClose={close} />}
        >
          Copy
        </RowDialogButton>
      )}
      {isEditable && (
        <ConfirmButton
          verb="Delete"
          target={role.role_name}
          action={(api) => unwrap(api.DELETE('/api/v1/roles/{id}', byId(role.role_id)))}
        >
          A role can be deleted once no member, invitation or API token has it.
        </ConfirmButton>
      )}
    </>
  );
}

const LISTED = 3;

function summarise({ permissions }: Role, all: Schemas['PermissionInfo'][]) {
  if (permissions.length === 0) return 'Only see and ask for their own held mail';
  if (permissions.length === all.length) return 'Do everything in this tenant';
  const held = all.filter(({ permission }) => permissions.includes(permission)).map(({ description }) => description);
  const more = held.length > LISTED ? [formatCount(held.length - LISTED, 'more permission')] : [];
  return [...held.slice(0, LISTED), ...more].join(' · ');
}

export default function RolesPage() {
  const { query } = useRoles();
  const columns: Column<Role>[] = [
    {
      id: 'name',
      header: 'Role',
      width: '14rem',
      cell: (role) => (
        <HStack>
          <Untrusted truncate fontWeight="medium">
            {role.role_name}
          </Untrusted>
          {!role.is_custom && <Badge>Built in</Badge>}
        </HStack>
      ),
    },
    {
      id: 'may',
      header: 'May',
      cell: (role) => <Text color="fg.muted">{summarise(role, query.data?.permissions ?? [])}</Text>,
    },
    { id: 'actions', header: '', width: '11.5rem', align: 'end', cell: (role) => <RoleActions role={role} /> },
  ];
  return (
    <Page title="Roles" narrow>
      <PageHeader
        title="Roles"
        description="What members and API tokens may do. You can grant only permissions that you hold yourself."
        actions={
          <DialogButton primary dialog={(close) => <RoleDialog onClose={close} />}>
            <Plus /> New role
          </DialogButton>
        }
      />
      <Surface>
        <QueryBoundary query={query}>
          {({ roles }) => (
            <DataTable
              label="Roles"
              columns={columns}
              rows={roles}
              rowKey={({ role_id }) => role_id}
              minWidth="44rem"
            />
          )}
        </QueryBoundary>
      </Surface>
    </Page>
  );
}
