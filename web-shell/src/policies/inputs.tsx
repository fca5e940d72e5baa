import { Button, Flex, Input } from '@postern/ui';
import { Check } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { splitList } from '../lib/splitList';

interface ChipsProps<T extends string> {
  label: string;
  options: { value: T; label: string }[];
  value: T[];
  onChange: (value: T[]) => void;
  /** After the last choice. */
  children?: ReactNode;
}

/** Any number of a few choices. */
export function Chips<T extends string>({ label, options, value, onChange, children }: ChipsProps<T>) {
  return (
    <Flex role="group" aria-label={label} wrap="wrap" gap="1.5">
      {options.map((option) => {
        const isOn = value.includes(option.value);
        return (
          <Button
            key={option.value}
            size="2xs"
            rounded="full"
            aria-pressed={isOn}
            {...(isOn ? { variant: 'surface', colorPalette: 'accent' } : { color: 'fg.muted' })}
            onClick={() => onChange(isOn ? value.filter((one) => one !== option.value) : [...value, option.value])}
          >
            {isOn && <Check />}
            {option.label}
          </Button>
        );
      })}
      {children}
    </Flex>
  );
}

interface ListInputProps extends Omit<ComponentProps<typeof Input>, 'value' | 'onChange'> {
  value: string[];
  onChange: (value: string[]) => void;
}

/** A list that is typed as text, which stays as it was typed for as long as it says the same. */
export function ListInput({ value, onChange, ...input }: ListInputProps) {
  const [typed, setTyped] = useState('');
  return (
    <Input
      size="xs"
      {...input}
      value={splitList(typed).join() === value.join() ? typed : value.join(', ')}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(splitList(target.value));
      }}
    />
  );
}
