import { Input, Textarea } from '@postern/ui';
import { useState, type ClipboardEvent } from 'react';

/** The contract's secrets that are whole files. */
const KEY_FILES = ['private_key', 'key_file'];

interface SecretInputProps {
  id: string;
  input: { name: string; required: boolean; readOnly: boolean; placeholder?: string };
}

/** A password input drops line breaks, so it gives way to a text area when several lines are pasted. */
export function SecretInput({ id, input }: SecretInputProps) {
  const [pasted, setPasted] = useState<string>();
  if (pasted !== undefined || KEY_FILES.includes(id)) {
    return <Textarea rows={4} fontFamily="mono" fontSize="xs" {...input} defaultValue={pasted} autoFocus={!!pasted} />;
  }
  function onPaste(event: ClipboardEvent) {
    const text = event.clipboardData.getData('text');
    if (input.readOnly || !text.trim().includes('\n')) return;
    event.preventDefault();
    setPasted(text);
  }
  // "off" does not stop a browser from filling in the portal's own password.
  return <Input size="sm" {...input} type="password" autoComplete="new-password" onPaste={onPaste} />;
}
