import { CheckboxField, formatValue, FormField, Select, Textarea, TextField } from '@postern/ui';
import type { Connection, Field } from '../api/types';
import { useSession } from '../auth/session';
import { inputName } from './form';
import { SecretInput } from './SecretInput';

const TEXT_INPUTS: Partial<Record<NonNullable<Field['kind']>, object>> = {
  number: { type: 'number', step: 1 },
  port: { type: 'number', min: 1, max: 65535 },
  url: { type: 'url' },
};

/** One field of a manifest, with the value that `existing` has for it. */
export function FieldInput({ field, existing }: { field: Field; existing?: Connection }) {
  const isOperator = useSession().account.is_operator;
  const name = inputName(field);
  const present = existing?.values[field.id] ?? field.default;
  const text = Array.isArray(present) ? present.map(formatValue).join('\n') : formatValue(present);
  const isSet = field.kind === 'secret' && !!existing?.secrets_set.includes(field.id);
  const isLocked = !!field.operator_only && !isOperator;
  const notes = [
    field.help,
    field.kind === 'list' && 'One on each line.',
    isLocked && 'Only an operator may change it.',
  ];
  const help = notes.filter(Boolean).join(' ');
  const label = field.optional && field.kind !== 'flag' ? `${field.label} (optional)` : field.label;
  const input = {
    name,
    defaultValue: text,
    required: !field.optional && field.default == null && !isSet,
    readOnly: isLocked,
    placeholder: isSet ? 'Set. Leave it empty to keep it' : undefined,
    autoComplete: 'off',
    spellCheck: false,
  };

  // A disabled control is not submitted, so a hidden one carries its value.
  if (field.kind === 'flag') {
    return (
      <>
        <CheckboxField label={label} help={help} name={name} defaultChecked={present === true} disabled={isLocked} />
        {isLocked && present === true && <input type="hidden" name={name} value="on" />}
      </>
    );
  }
  if (field.kind === 'choice') {
    const none = field.default == null ? [{ value: '', label: field.optional ? 'None' : 'Choose…' }] : [];
    return (
      <FormField label={label} help={help}>
        <Select
          size="sm"
          name={name}
          defaultValue={text}
          disabled={isLocked}
          options={[...none, ...(field.choices ?? [])]}
        />
        {isLocked && <input type="hidden" name={name} value={text} />}
      </FormField>
    );
  }
  if (field.kind === 'secret') {
    return (
      <FormField label={label} help={help}>
        <SecretInput id={field.id} input={input} />
      </FormField>
    );
  }
  const isPem = field.kind === 'certificate';
  if (isPem || field.kind === 'list') {
    return (
      <FormField label={label} help={help}>
        <Textarea rows={2} {...input} {...(isPem && { fontFamily: 'mono', fontSize: 'xs' })} />
      </FormField>
    );
  }
  return <TextField label={label} help={help} {...input} {...TEXT_INPUTS[field.kind ?? 'text']} />;
}
