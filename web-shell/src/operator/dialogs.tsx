import { CheckboxField, FormDialog, Text, TextField, type FormValues } from '@postern/ui';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { globalApi, unwrap } from '../api/client';
import { ApiError } from '../api/errors';
import { queryClient } from '../api/queryClient';
import { refreshSession } from '../auth/session';
import { InvitationLink } from '../lib/InvitationLink';
import { splitList } from '../lib/splitList';

export const refreshOperator = () =>
  Promise.all([refreshSession(), queryClient.invalidateQueries({ queryKey: ['operator'] })]);

export function NewTenantDialog({ onClose }: { onClose: () => void }) {
  const create = useMutation({
    mutationFn: (value: FormValues) =>
      unwrap(
        globalApi.POST('/api/v1/tenants', {
          body: { name: value('name'), domains: splitList(value('domains')), admin: value('admin').trim() || null },
        }),
      ),
    onSuccess: async ({ setup_url }) => {
      await refreshOperator();
      if (!setup_url) onClose();
    },
  });
  return (
    <FormDialog
      title="New tenant"
      submitLabel="Create tenant"
      state={create}
      outcome={
        create.isSuccess &&
        create.data.setup_url && <InvitationLink email={create.variables('admin')} url={create.data.setup_url} />
      }
      onSubmit={(value) => create.mutate(value)}
      onClose={onClose}
    >
      <TextField
        label="Name"
        name="name"
        placeholder="acme"
        help="Short: it appears in addresses and on the command line."
        autoComplete="off"
        required
      />
      <TextField
        label="Mail domains"
        name="domains"
        placeholder="acme.example, acme-labs.example"
        autoComplete="off"
        required
      />
      <TextField
        label="Admin’s email (optional)"
        name="admin"
        inputMode="email"
        help="Leave it empty to run the tenant yourself."
        autoComplete="off"
      />
    </FormDialog>
  );
}

export function DeleteTenantDialog({
  name,
  isSample,
  onClose,
  onDeleted,
}: {
  name: string;
  isSample: boolean;
  onClose: () => void;
  onDeleted?: () => unknown;
}) {
  // Forcing is offered only after the server has said how much would be lost.
  const [holdsMail, setHoldsMail] = useState(false);
  const remove = useMutation({
    mutationFn: async (value: FormValues) => {
      if (!isSample && value('name').trim() !== name) throw new Error(`That is not the name ${name}.`);
      const params = { path: { name }, query: { force: value('force') !== '' } };
      await unwrap(globalApi.DELETE('/api/v1/tenants/{name}', { params }));
    },
    onError: (error) => {
      if (error instanceof ApiError && error.code === 'tenant_holds_mail') setHoldsMail(true);
    },
    onSuccess: async () => {
      await onDeleted?.();
      // A later tenant may take the same name.
      queryClient.removeQueries({ queryKey: ['tenant', name] });
      await refreshOperator();
      onClose();
    },
  });
  return (
    <FormDialog
      title={`Delete ${name}?`}
      submitLabel="Delete tenant"
      destructive
      state={remove}
      onSubmit={(value) => remove.mutate(value)}
      onClose={onClose}
    >
      <Text>
        All of its mail, files, results and settings are deleted, with anything uploaded to it. This cannot be undone.
      </Text>
      {!isSample && <TextField label={`Type ${name} to confirm`} name="name" autoComplete="off" required />}
      {holdsMail && <CheckboxField name="force" label="Delete it even so, and lose what is held or undelivered" />}
    </FormDialog>
  );
}
