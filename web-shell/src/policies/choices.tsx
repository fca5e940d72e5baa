// Conditions whose values are free text, with what the tenant's engines and files suggest.
import { Input } from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { allOf, where } from '../query/selection';
import { useChoicesOf } from '../query/useQueryConfig';
import { useTenantQuery } from '../tenant/context';
import { Chips } from './inputs';
import type { AppPolicies } from './policy';

const FILES_ASKED = 200;

interface ChoicesProps {
  app: AppPolicies;
  value: string[];
  onChange: (value: string[]) => void;
}

interface OpenChipsProps extends Omit<ChoicesProps, 'app'> {
  label: string;
  /** Names the input for a value that is not among the options. */
  other: string;
  options: Schemas['Choice'][];
}

function OpenChips({ label, other, options, value, onChange }: OpenChipsProps) {
  const [typed, setTyped] = useState('');
  const own = value.filter((one) => !options.some((option) => option.value === one));
  function add() {
    if (typed.trim()) onChange([...new Set([...value, typed.trim()])]);
    setTyped('');
  }
  return (
    <Chips
      label={label}
      options={[...options, ...own.map((one) => ({ value: one, label: one }))]}
      value={value}
      onChange={onChange}
    >
      <Input
        size="2xs"
        w="40"
        h="6"
        rounded="full"
        aria-label={other}
        placeholder={other}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onBlur={add}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
          event.preventDefault();
          add();
        }}
      />
    </Chips>
  );
}

export function FindingChoices({ app, ...choice }: ChoicesProps) {
  const options = useChoicesOf(app.has_mail ? 'email' : 'file', 'finding_codes');
  return <OpenChips label="Findings" other="Another finding’s code" options={options} {...choice} />;
}

export function LabelChoices({ app, ...choice }: ChoicesProps) {
  const condition = allOf(where('source', 'is', app.app_id), where('labels', 'not_is_empty'));
  const body = { query_entity_type: 'file', condition, columns: [{ db_id: 'labels' }], size: FILES_ASKED };
  const files = useTenantQuery(['list', body], (api) => unwrap(api.POST('/api/v1/query/execute', { body })));
  const seen = new Set(files.data?.rows.flatMap(({ labels }) => labels as string[]));
  const options = [...seen].sort().map((label) => ({ value: label, label }));
  return (
    <OpenChips
      label="Labels"
      other={seen.size > 0 ? 'Another label' : 'A label’s name'}
      options={options}
      {...choice}
    />
  );
}
