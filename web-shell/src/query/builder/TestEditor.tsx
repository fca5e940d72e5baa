import { Flex, Select } from '@postern/ui';
import type { Condition } from '../../api/types';
import { byGroup, where, type Config, type FieldInfo } from '../selection';
import { Values } from './Values';

/** The server's words are those for numbers. */
const FOR_TIMES: Record<string, string> = {
  is: 'is on',
  not_is: 'is not on',
  greater_than: 'is after',
  not_greater_than: 'is not after',
  less_than: 'is before',
  not_less_than: 'is not before',
};

const positive = (operator?: string | null) => (operator ?? '').replace(/^not_/, '');

/** A test of `field`, keeping what still fits of the one before. */
function rebuilt(before: Condition, was: FieldInfo | undefined, field: FieldInfo, operatorId: string, config: Config) {
  const { arity = 1, is_list } = config.operators.find(({ id }) => id === operatorId) ?? {};
  const isTyped = !was?.multi_selection && !field.multi_selection;
  const isAlike = was?.id === field.id || (isTyped && was?.type === field.type && was.unit === field.unit);
  // A period, a day and a moment are written in different ways.
  const form = (operator?: string | null) => ['within_last', 'is'].indexOf(positive(operator));
  const fits = isAlike && (field.type !== 'time' || form(before.operator_id) === form(operatorId));
  const kept = fits ? (before.values ?? []).filter((value) => value !== '') : [];
  if (kept.length === 0 && field.type === 'boolean') kept.push(true);
  if (kept.length === 0 && positive(operatorId) === 'within_last') kept.push('7d');
  return where(field.id, operatorId, ...(is_list ? kept : kept.slice(0, arity)));
}

interface TestEditorProps {
  test: Condition;
  config: Config;
  onChange: (test: Condition) => void;
}

export function TestEditor({ test, config, onChange }: TestEditorProps) {
  const [fieldId, operatorId] = [test.field_id ?? '', test.operator_id ?? ''];
  const field = config.fields.find(({ id }) => id === fieldId);
  const operator = config.operators.find(({ id }) => id === operatorId);
  const offered = config.operators
    .filter(({ id }) => id === operatorId || field?.operators.includes(id))
    .map(({ id, label }) => ({ value: id, label: (field?.type === 'time' && FOR_TIMES[id]) || label }));

  function setField(id: string) {
    const next = config.fields.find((candidate) => candidate.id === id);
    if (!next) return;
    const usual = { time: 'within_last', number: 'greater_than' }[next.type as string] ?? next.operators[0] ?? 'is';
    const stays = next.type === field?.type && next.operators.includes(operatorId);
    onChange(rebuilt(test, field, next, stays ? operatorId : usual, config));
  }
  return (
    <Flex role="group" aria-label="Condition" flex="1" minW="0" gap="2" wrap="wrap" align="start">
      <Select
        width="52"
        aria-label="Field"
        options={[
          ...(field ? [] : [{ value: fieldId, label: fieldId }]),
          ...byGroup(config.fields).map(([label, fields]) => ({
            label,
            options: fields.map(({ id, label }) => ({ value: id, label })),
          })),
        ]}
        value={fieldId}
        onChange={(event) => setField(event.target.value)}
      />
      <Select
        width="44"
        aria-label="Operator"
        options={offered}
        value={operatorId}
        onChange={(event) => field && onChange(rebuilt(test, field, field, event.target.value, config))}
      />
      {field && operator && (
        <Values
          key={field.id}
          field={field}
          operator={operator}
          values={test.values ?? []}
          onChange={(values) => onChange({ ...test, values })}
        />
      )}
    </Flex>
  );
}
