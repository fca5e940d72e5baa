import {
  Box,
  chakra,
  Field,
  Input,
  NativeSelect,
  type InputProps,
  type NativeSelectFieldProps,
} from '@chakra-ui/react';
import type { ComponentProps, ReactNode } from 'react';

interface Labelled {
  label: string;
  help?: ReactNode;
}

export function FormField({ label, help, children }: Labelled & { children: ReactNode }) {
  return (
    <Field.Root gap="1">
      <Field.Label>{label}</Field.Label>
      {children}
      {help && <Field.HelperText>{help}</Field.HelperText>}
    </Field.Root>
  );
}

export function TextField({ label, help, ...input }: Labelled & InputProps) {
  return (
    <FormField label={label} help={help}>
      <Input size="sm" {...input} />
    </FormField>
  );
}

type SelectOption = { label: string } & ({ value: string } | { options: readonly SelectOption[] });

const drawOption = (option: SelectOption): ReactNode =>
  'options' in option ? (
    <optgroup key={option.label} label={option.label}>
      {option.options.map(drawOption)}
    </optgroup>
  ) : (
    <option key={option.value} value={option.value}>
      {option.label}
    </option>
  );

export interface SelectProps extends NativeSelectFieldProps {
  options: readonly SelectOption[];
  size?: 'xs' | 'sm';
  disabled?: boolean;
}

export function Select({ options, size = 'xs', width, disabled, ...field }: SelectProps) {
  return (
    <NativeSelect.Root size={size} width={width} disabled={disabled}>
      <NativeSelect.Field bg="bg.panel" borderColor="gray.border" fontSize="sm" {...field}>
        {options.map(drawOption)}
      </NativeSelect.Field>
      <NativeSelect.Indicator />
    </NativeSelect.Root>
  );
}

export function CheckboxField({
  label,
  help,
  ...input
}: Labelled & { name: string } & Pick<
    ComponentProps<'input'>,
    'checked' | 'defaultChecked' | 'disabled' | 'required' | 'onChange'
  >) {
  return (
    <chakra.label display="flex" gap="2.5" cursor="pointer">
      <chakra.input type="checkbox" mt="0.5" boxSize="4" flexShrink={0} accentColor="accent.solid" {...input} />
      <span>
        {label}
        {help && (
          <Box as="span" display="block" color="fg.muted" fontSize="xs">
            {help}
          </Box>
        )}
      </span>
    </chakra.label>
  );
}
