import { FormField, Select, Text, TextField } from '@postern/ui';
import type { Schemas } from '../api/types';
import { optionsOf } from '../lib/options';
import { expectedHash, HASH_ERRORS, hashError } from './hash';
import { VARIANTS, type Draft, type Kind, type List, type Tool } from './kinds';
import { RuleFields } from './RuleFields';

const ADDRESS = { label: 'Address or domain', help: 'A domain covers its subdomains.' };
const INPUTS: Record<Exclude<Kind['value_kind'], 'rule'>, { label: string; help?: string }> = {
  hash: { label: 'Hash' },
  macro_hash: { label: 'Hash' },
  text: { label: 'Text', help: 'As it was found. Case, spaces and hyphens do not matter.' },
  file_type: { label: 'File type', help: 'An extension, such as pdf.' },
  only_file_type: { label: 'File type to let through', help: 'Every type without such an entry is blocked.' },
  url: { label: 'URL', help: 'It may be defanged, as in hxxps://example[.]com/page.' },
  domain: { label: 'Domain', help: 'It covers its subdomains, and may be defanged.' },
  sender: ADDRESS,
  recipient: ADDRESS,
  network: { label: 'IP address or range', help: 'Such as 192.0.2.0/24, for a VPN.' },
  country: { label: 'Country code', help: 'Two letters, such as SG. No login from there is judged.' },
  user: { label: 'Address or user name', help: 'Neither their logins nor their forwarding is judged.' },
};

interface ValueFieldsProps {
  tool: Tool;
  kind: Kind;
  list: List;
  draft: Draft;
  onChange: (draft: Draft) => void;
}

export function ValueFields({ tool, kind: { value_kind }, list, draft, onChange }: ValueFieldsProps) {
  const payload = draft.exception_payload;
  const change = (part: Schemas['Payload']) => onChange({ ...draft, exception_payload: { ...payload, ...part } });
  if (value_kind === 'rule') {
    return <RuleFields rule={payload?.rule ?? {}} list={list} onChange={(rule) => change({ rule })} />;
  }
  const text = draft.exception_str ?? '';
  const isWrong = value_kind === 'hash' && hashError(text, tool) !== undefined;
  const hashHelp = (
    <Text as="span" color={isWrong ? 'fg.error' : undefined}>
      {HASH_ERRORS[expectedHash(tool)]}
    </Text>
  );
  return (
    <>
      <TextField
        {...INPUTS[value_kind]}
        {...(value_kind === 'hash' && { help: hashHelp, 'aria-invalid': isWrong, fontFamily: 'mono' })}
        required
        autoComplete="off"
        spellCheck={false}
        value={text}
        onChange={({ target }) => onChange({ ...draft, exception_str: target.value })}
      />
      {(value_kind === 'file_type' || value_kind === 'only_file_type') && (
        <FormField label="Links in the file">
          <Select
            size="sm"
            options={optionsOf(VARIANTS)}
            value={payload?.variant ?? 'with_or_without_link'}
            onChange={({ target }) => change({ variant: target.value as Schemas['LinkVariant'] })}
          />
        </FormField>
      )}
    </>
  );
}
