import { TextField } from '@postern/ui';
import { useState } from 'react';
import { hasCode } from '../api/errors';

/** The form field `code`. */
export function CodeField({ autoFocus }: { autoFocus?: boolean }) {
  return (
    <TextField
      label="Code"
      name="code"
      autoComplete="one-time-code"
      required
      autoFocus={autoFocus}
      help="From your authenticator app, or one of your recovery codes."
    />
  );
}

/** Only the right password reveals that an account needs a code. That answer adds a field, and is not shown as an error. */
export function useSecondStep(error: Error | null) {
  const [isAsked, setAsked] = useState(false);
  const isAsking = hasCode(error, 'code_required');
  if (isAsking && !isAsked) setAsked(true);
  return { field: isAsked && <CodeField autoFocus />, error: isAsking ? null : error };
}
