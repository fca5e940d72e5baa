import { FieldItem, FieldList, Section, Text } from '@postern/ui';
import { DIRECTIONS } from '../email/direction';
import { Chips, ListInput } from './inputs';
import { useGroups, type Scope } from './policy';

const WAYS = ['incoming', 'internal', 'outgoing'] as const;

interface ScopeFieldsProps {
  hasMail: boolean;
  scope: Scope;
  onChange: (scope: Scope) => void;
}

export function ScopeFields({ hasMail, scope, onChange }: ScopeFieldsProps) {
  const { users = [], groups = [], directions = [] } = scope;
  const known = (useGroups().data ?? []).map(({ id, name }) => ({ value: id, label: name }));
  const removed = groups.filter((id) => !known.some(({ value }) => value === id));
  const options = [...known, ...removed.map((value) => ({ value, label: 'A removed group' }))];
  return (
    <Section
      title="Applies to"
      description={
        hasMail
          ? 'Choose nothing for everyone and every direction. The user is the recipient, or the sender of outgoing mail.'
          : 'Choose nothing for everyone. The user is a file’s owner, or a message’s sender.'
      }
    >
      <FieldList>
        <FieldItem label="Users">
          <ListInput
            aria-label="Users"
            placeholder="Addresses"
            value={users}
            onChange={(changed) => onChange({ ...scope, users: changed })}
          />
        </FieldItem>
        <FieldItem label="Groups">
          {options.length > 0 ? (
            <Chips
              label="Groups"
              options={options}
              value={groups}
              onChange={(changed) => onChange({ ...scope, groups: changed })}
            />
          ) : (
            <Text color="fg.muted">The directory has no groups.</Text>
          )}
        </FieldItem>
        {hasMail && (
          <FieldItem label="Direction">
            <Chips
              label="Direction"
              options={WAYS.map((value) => ({ value, label: DIRECTIONS[value] }))}
              value={directions}
              onChange={(changed) => onChange({ ...scope, directions: changed })}
            />
          </FieldItem>
        )}
      </FieldList>
    </Section>
  );
}
