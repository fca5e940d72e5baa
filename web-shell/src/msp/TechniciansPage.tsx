import {
  Button,
  DataTable,
  EmptyState,
  Flex,
  FormDialog,
  HStack,
  humanise,
  PageHeader,
  QueryBoundary,
  Select,
  Stack,
  Surface,
  Text,
  Untrusted,
  type Column,
} from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { refreshSession } from '../auth/session';
import { Page } from '../layout/Page';
import { AppLink } from '../lib/AppLink';
import { RowDialogButton } from '../lib/DialogButton';
import { useTenant, useTenantMutation, useTenantQuery } from '../tenant/context';

type Technician = Schemas['Technician'];

const ROLES = [
  { value: '', label: 'No access' },
  { value: 'analyst', label: 'Analyst' },
  { value: 'admin', label: 'Admin' },
];

interface GrantsDialogProps {
  technician: Technician;
  customers: string[];
  onClose: () => void;
}

function GrantsDialog({ technician: { id, email, grants }, customers, onClose }: GrantsDialogProps) {
  const [roles, setRoles] = useState(() => new Map(grants.map(({ tenant, role_id }) => [tenant, role_id])));
  const save = useTenantMutation((api) => {
    const body = { grants: [...roles].flatMap(([tenant, role_id]) => (role_id ? { tenant, role_id } : [])) };
    // The technician may be the user themselves.
    return unwrap(api.PUT('/api/v1/msp/technicians/{id}', { params: { path: { id } }, body })).then(refreshSession);
  }, onClose);
  return (
    <FormDialog
      title={`Tenants of ${email}`}
      submitLabel="Save"
      state={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Text color="fg.muted">
        {customers.length > 0
          ? 'Even as an admin, a technician cannot change a customer’s members, tokens or organisation settings.'
          : 'The operator has not assigned any tenant to this MSP yet.'}
      </Text>
      <HStack>
        <Text flex="1">Set all to</Text>
        {ROLES.map(({ value, label }) => (
          <Button key={value} size="2xs" onClick={() => setRoles(new Map(customers.map((name) => [name, value])))}>
            {label}
          </Button>
        ))}
      </HStack>
      <Stack gap="1.5" pt="3" borderTopWidth="1px">
        {customers.map((name) => (
          <Flex key={name} as="label" align="center" gap="3">
            <Text flex="1" truncate>
              {name}
            </Text>
            <Select
              width="9rem"
              options={ROLES}
              value={roles.get(name) ?? ''}
              onChange={({ target }) => setRoles(new Map(roles).set(name, target.value))}
            />
          </Flex>
        ))}
      </Stack>
    </FormDialog>
  );
}

function Grants({ grants, customers }: Pick<Technician, 'grants'> & { customers: string[] }) {
  if (grants.length === 0) return <Text color="fg.subtle">None</Text>;
  return ROLES.map(({ value }) => {
    const names = grants.filter(({ role_id }) => role_id === value).map(({ tenant }) => tenant);
    const where = names.length > 3 && names.length === customers.length ? `all ${names.length}` : names.join(', ');
    return where && <Text key={value}>{`${humanise(value)} in ${where}`}</Text>;
  });
}

const columns = (customers: string[]): Column<Technician>[] => [
  {
    id: 'member',
    header: 'Member',
    width: '18rem',
    cell: ({ email, name }) => (
      <>
        <Untrusted truncate>{email}</Untrusted>
        <Untrusted truncate fontSize="xs" color="fg.muted">
          {name === email ? '' : name}
        </Untrusted>
      </>
    ),
  },
  { id: 'grants', header: 'Tenants', cell: ({ grants }) => <Grants grants={grants} customers={customers} /> },
  {
    id: 'actions',
    header: '',
    width: '6rem',
    align: 'end',
    cell: (technician) => (
      <RowDialogButton
        aria-label={`Change the tenants of ${technician.email}`}
        dialog={(close) => <GrantsDialog technician={technician} customers={customers} onClose={close} />}
      >
        Change
      </RowDialogButton>
    ),
  },
];

export default function TechniciansPage() {
  const tenant = useTenant();
  const query = useTenantQuery(['msp staff'], (api) => unwrap(api.GET('/api/v1/msp/technicians')));
  const description = (
    <>
      A <AppLink to={tenant.path('settings/members')}>member</AppLink> of {tenant.name} works only in the tenants
      granted here. Each customer sees who has access, and what they do.
    </>
  );
  return (
    <Page title="Technicians" narrow>
      <PageHeader title="Technicians" description={description} />
      <Surface>
        <QueryBoundary query={query}>
          {({ technicians, customers }) => (
            <DataTable
              label="Technicians"
              columns={columns(customers)}
              rows={technicians}
              rowKey={({ id }) => id}
              empty={<EmptyState title="No members yet">Invite your staff as members first.</EmptyState>}
            />
          )}
        </QueryBoundary>
      </Surface>
    </Page>
  );
}
