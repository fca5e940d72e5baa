import { Badge, Box, chakra, CheckboxField, Flex, Form, Section, Stack, type FormValues } from '@postern/ui';
import type { UseMutationResult } from '@tanstack/react-query';
import { Lock } from 'lucide-react';
import type { Schemas } from '../api/types';
import { SaveChanges } from './SaveChanges';

type Flag = Schemas['FeatureFlag'];

function FlagRow({ flag, isOperator }: { flag: Flag; isOperator?: boolean }) {
  const { name, label, description, is_on, is_locked, is_always_locked } = flag;
  const canLock = isOperator && !is_always_locked;
  return (
    <Flex
      as="li"
      px="4"
      py="2"
      gap="4"
      align="start"
      _notFirst={{ borderTopWidth: '1px', borderColor: 'border.muted' }}
    >
      <Box flex="1" minW="0">
        <CheckboxField
          name={`on ${name}`}
          label={label}
          help={description}
          defaultChecked={is_on}
          disabled={is_locked && !isOperator}
        />
      </Box>
      {isOperator && (
        <chakra.code hideBelow="lg" pt="0.5" fontSize="xs" color="fg.subtle">
          {name}
        </chakra.code>
      )}
      {canLock && <CheckboxField name={`lock ${name}`} label="Locked" defaultChecked={is_locked} />}
      {!canLock && is_locked && (
        <Badge title="Only an operator can change it">
          <Lock /> Locked
        </Badge>
      )}
    </Flex>
  );
}

interface FlagFormProps {
  flags: Flag[];
  save: UseMutationResult<unknown, Error, Schemas['FlagChanges']>;
  /** An operator can lock flags, and change locked ones. */
  isOperator?: boolean;
}

/** Sends only what was changed, so that it undoes nobody else's change. */
export function FlagForm({ flags, save, isOperator }: FlagFormProps) {
  function submit(value: FormValues) {
    const changed = (box: string, shown: 'is_on' | 'is_locked', among: Flag[]) =>
      Object.fromEntries(
        among
          .filter((flag) => flag[shown] !== (value(`${box} ${flag.name}`) !== ''))
          .map((flag) => [flag.name, !flag[shown]]),
      );
    const settable = flags.filter((flag) => isOperator || !flag.is_locked);
    const lockable = flags.filter((flag) => isOperator && !flag.is_always_locked);
    save.mutate({ values: changed('on', 'is_on', settable), locks: changed('lock', 'is_locked', lockable) });
  }
  const groups = [...new Set(flags.map(({ group }) => group))];
  return (
    <Form onSubmit={submit} onChange={() => save.isSuccess && save.reset()}>
      {groups.map((group) => (
        <Section key={group} title={group} flush>
          <ul>
            {flags
              .filter((flag) => flag.group === group)
              .map((flag) => (
                <FlagRow key={[flag.name, flag.is_on, flag.is_locked].join()} flag={flag} isOperator={isOperator} />
              ))}
          </ul>
        </Section>
      ))}
      <Stack position="sticky" bottom="0" py="3" my="-3" gap="3" bg="bg">
        <SaveChanges save={save} />
      </Stack>
    </Form>
  );
}
