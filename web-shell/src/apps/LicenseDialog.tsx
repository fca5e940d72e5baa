import { formatDateTime, FormDialog, FormField, Select, Text, TextField, type FormValues } from '@postern/ui';
import { unwrap } from '../api/client';
import type { App, Schemas } from '../api/types';
import { optionsOf } from '../lib/options';
import { useTenantMutation } from '../tenant/context';
import { aboutApp } from './useApps';
import { LICENSES } from './words';

const OPTIONS = optionsOf({ '': 'None', ...LICENSES });

export function LicenseDialog({ app, onClose }: { app: App; onClose: () => void }) {
  const save = useTenantMutation((api, value: FormValues) => {
    const license_type = value('type') as Schemas['LicenseType'] | '';
    const expiry = value('expiry') ? new Date(`${value('expiry')}T23:59:59`).toISOString() : null;
    const body = { license_info: license_type ? { license_type, expiry } : null };
    return unwrap(api.PUT('/api/v1/apps/{app}/license', { ...aboutApp(app.name), body }));
  }, onClose);
  const { license_type, expiry } = app.license_info ?? {};
  return (
    <FormDialog
      title={`Licence for ${app.label}`}
      submitLabel="Save"
      state={save}
      onSubmit={(value) => save.mutate(value)}
      onClose={onClose}
    >
      <Text color="fg.muted">
        It labels and orders the app in this tenant’s store, and admins are warned before its last day. It never stops
        the app.
      </Text>
      <FormField label="Type">
        <Select name="type" size="sm" options={OPTIONS} defaultValue={license_type} />
      </FormField>
      <TextField
        label="Last day (optional)"
        name="expiry"
        type="date"
        max="9999-12-30"
        defaultValue={expiry ? formatDateTime(new Date(expiry)).slice(0, 10) : ''}
      />
    </FormDialog>
  );
}
