import { Box, chakra, CheckboxField, Stack } from '@postern/ui';
import type { Permission } from '../api/types';
import { useRoles } from './roles';

interface PermissionPickerProps {
  value: Permission[];
  /** Those that can be ticked. */
  offered: Permission[];
  onChange?: (value: Permission[]) => void;
}

/** Ticking a permission ticks those that it needs, and unticking one unticks those that need it. */
export function PermissionPicker({ value, offered, onChange }: PermissionPickerProps) {
  const all = useRoles().query.data?.permissions ?? [];
  const needsOf = (wanted: Permission) => all.find(({ permission }) => permission === wanted)?.needs ?? [];
  const toggle = (one: Permission) =>
    onChange?.(
      value.includes(one)
        ? value.filter((kept) => kept !== one && !needsOf(kept).includes(one))
        : [...new Set([...value, ...needsOf(one), one])],
    );
  return (
    <Box columnCount={{ md: 2 }} columnGap="8">
      {[...new Set(all.map(({ group }) => group))].map((name) => (
        <Stack as="fieldset" key={name} gap="1.5" pb="4" breakInside="avoid">
          <chakra.legend fontWeight="semibold" pb="1.5">
            {name}
          </chakra.legend>
          {all
            .filter(({ group }) => group === name)
            .map(({ permission, description }) => (
              <CheckboxField
                key={permission}
                name={permission}
                label={description}
                help={permission}
                checked={value.includes(permission)}
                disabled={!offered.includes(permission)}
                onChange={() => toggle(permission)}
              />
            ))}
        </Stack>
      ))}
    </Box>
  );
}
