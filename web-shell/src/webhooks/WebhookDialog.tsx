import { CheckboxField, FormDialog, FormField, Select, TextField, type FormValues } from '@postern/ui';
import { unwrap } from '../api/client';
import { useTenantMutation } from '../tenant/context';
import { byId, Secret, THRESHOLDS, type Webhook } from './webhook';

export function WebhookDialog({ edited, onClose }: { edited?: Webhook; onClose: () => void }) {
  const save = useTenantMutation(async (api, value: FormValues) => {
    const body = {
      name: value('name'),
      url: value('url'),
      min_severity: Number(value('severity')),
      is_enabled: !value('is_paused'),
      authorization: value('authorization') || (value('drops_authorization') ? '' : null),
    };
    if (!edited) return (await unwrap(api.POST('/api/v1/webhooks', { body }))).secret;
    await unwrap(api.PUT('/api/v1/webhooks/{id}', { ...byId(edited.id), body }));
    return null;
  }, edited && onClose);
  return (
    <FormDialog
      title={edited ? `Edit ${edited.name}` : 'New webhook'}
      submitLabel={edited ? 'Save' : 'Create webhook'}
      state={save}
      outcome={save.data && <Secret value={save.data} />}
      onSubmit={(value) => save.mutate(value)}
      onClose={onClose}
    >
      <TextField label="Name" name="name" defaultValue={edited?.name} autoComplete="off" required />
      <TextField
        label="URL"
        name="url"
        inputMode="url"
        placeholder="https://"
        help="A private address works once an operator has permitted it."
        defaultValue={edited?.url}
        autoComplete="off"
        required
      />
      <FormField label="Send">
        <Select
          name="severity"
          size="sm"
          options={THRESHOLDS.map((label, index) => ({ value: String(index + 1), label }))}
          defaultValue={edited?.min_severity}
        />
      </FormField>
      <TextField
        label="Authorization header"
        name="authorization"
        type="password"
        autoComplete="new-password"
        help={
          edited?.has_authorization
            ? 'One is stored. Leave this empty to keep it, unless the server changes.'
            : 'Optional, for a receiver that wants a key, as in “Bearer KEY”.'
        }
      />
      {edited?.has_authorization && <CheckboxField name="drops_authorization" label="Remove the stored header" />}
      {edited && (
        <CheckboxField
          name="is_paused"
          label="Paused"
          help="What happens meanwhile is not sent later."
          defaultChecked={!edited.is_enabled}
        />
      )}
    </FormDialog>
  );
}
