import { CheckboxField, type FormValues } from '@postern/ui';
import { ApiError } from '../../api/errors';

export const readConsent = (value: FormValues) => ({ disable_apps: value('disable_apps') !== '' });

/** Appears once the server has named the enabled apps that a brand would hide. */
export function Consent({ error }: { error: Error | null }) {
  if (!(error instanceof ApiError && error.code === 'app_in_use')) return null;
  return (
    <CheckboxField
      name="disable_apps"
      label="Disable those apps"
      help="They stop scanning and syncing. Their connections and results are kept."
    />
  );
}
