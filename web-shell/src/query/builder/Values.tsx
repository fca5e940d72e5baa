import { Box, Flex, formatValue, Input, Select } from '@postern/ui';
import { useId, useState } from 'react';
import type { FieldInfo, OperatorInfo } from '../selection';
import { ChoiceList, TextList } from './listEditors';
import { DayEditor, MomentEditor, PeriodEditor, type EditorProps } from './timeEditors';

const SIZE_UNITS = [
  { value: '1', label: 'bytes' },
  { value: '1024', label: 'KB' },
  { value: String(1024 * 1024), label: 'MB' },
];
const YES_NO = [
  { value: 'true', label: 'Yes' },
  { value: 'false', label: 'No' },
];

function SizeEditor({ label, value, onChange }: EditorProps) {
  const [unit, setUnit] = useState(() => SIZE_UNITS.findLast((unit) => +value % +unit.value === 0)?.value ?? '1');
  // "1.1" MB is no whole number of bytes, so what was typed cannot be worked out again from the value.
  const [typed, setTyped] = useState('');
  const bytes = (amount: string, of: string) => (amount === '' ? '' : String(Math.round(+amount * +of)));
  const amount = bytes(typed, unit) === value ? typed : value && String(+value / +unit);
  function change(nextAmount: string, nextUnit: string) {
    setTyped(nextAmount);
    setUnit(nextUnit);
    onChange(bytes(nextAmount, nextUnit));
  }
  return (
    <>
      <Input
        type="number"
        min={0}
        step="any"
        w="28"
        aria-label={label}
        value={amount}
        onChange={(event) => change(event.target.value, unit)}
      />
      <Select
        width="24"
        aria-label={`${label}: unit`}
        options={SIZE_UNITS}
        value={unit}
        onChange={(event) => change(amount, event.target.value)}
      />
    </>
  );
}

function OneValue({ field, operator, ...editor }: EditorProps & { field: FieldInfo; operator: OperatorInfo }) {
  const suggestions = useId();
  const input = {
    'aria-label': editor.label,
    value: editor.value,
    onChange: (event: { target: { value: string } }) => editor.onChange(event.target.value),
  };
  // A number with named levels, such as a severity, is picked by name.
  switch (field.multi_selection ? 'choice' : field.type) {
    case 'boolean':
      return <Select width="24" options={YES_NO} {...input} />;
    case 'choice':
      return <Select width="52" options={[{ value: '', label: 'Choose…' }, ...field.field_values]} {...input} />;
    case 'number':
      return field.unit === 'bytes' ? <SizeEditor {...editor} /> : <Input type="number" w="28" {...input} />;
    case 'time':
      if (operator.id.endsWith('within_last')) return <PeriodEditor {...editor} />;
      return operator.id.endsWith('is') ? <DayEditor {...editor} /> : <MomentEditor {...editor} />;
    default:
      return (
        <>
          <Input
            flex="1"
            autoComplete="off"
            spellCheck={false}
            list={field.field_values.length > 0 ? suggestions : undefined}
            maxLength={field.size ?? undefined}
            fontFamily={operator.uses_regex || field.type === 'id' ? 'mono' : undefined}
            placeholder={operator.uses_regex ? String.raw`^invoice \d+` : 'Ignored until it has a value'}
            {...input}
          />
          <datalist id={suggestions}>
            {field.field_values.map(({ value, label }) => (
              <option key={value} value={value} label={label} />
            ))}
          </datalist>
        </>
      );
  }
}

interface ValuesProps {
  field: FieldInfo;
  operator: OperatorInfo;
  values: unknown[];
  onChange: (values: unknown[]) => void;
}

/** The editor that suits the field's type and the operator's arity. The server reads numbers and booleans from text. */
export function Values({ field, operator, values, onChange }: ValuesProps) {
  const texts = values.map((value) => (typeof value === 'boolean' ? String(value) : formatValue(value)));
  if (operator.is_list) {
    const list = { values: texts, onChange };
    return field.multi_selection ? <ChoiceList choices={field.field_values} {...list} /> : <TextList {...list} />;
  }
  const places = Array.from({ length: operator.arity }, (_, place) => texts[place] ?? '');
  return (
    <Flex flex="1" minW="56" maxW="3xl" gap="2" wrap="wrap" align="center">
      {places.map((value, place) => (
        <Flex key={place} gap="2" align="center" flex={field.type === 'text' || field.type === 'id' ? '1' : undefined}>
          {place > 0 && <Box color="fg.muted">and</Box>}
          <OneValue
            field={field}
            operator={operator}
            label={place > 0 ? 'Second value' : 'Value'}
            value={value}
            onChange={(next) => onChange(places.with(place, next))}
          />
        </Flex>
      ))}
    </Flex>
  );
}
