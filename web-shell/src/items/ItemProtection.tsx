import { FieldItem, FieldList, Section, Untrusted } from '@postern/ui';
import { Happening, ProtectionRules } from '../email/Protection';
import { MODES, TREATMENTS } from '../policies/policy';
import type { Item } from './item';

/** What the policy made of a file or a message, and who has held or restored it. */
export function ItemProtection({ item }: { item: Item }) {
  const { mta_mode: mode, policy_action: treatment } = item;
  if (!mode && !item.quarantined_at) return null;
  return (
    <Section title="Protection">
      <FieldList labelWidth="6rem">
        <FieldItem label="Mode">
          {mode && MODES[mode]}
          {item.is_backfill && ': it has not changed since its app was connected, so no policy acts on it unasked'}
        </FieldItem>
        <ProtectionRules rules={item.matched_workflows} />
        {treatment && treatment !== 'deliver' && (
          <FieldItem label={mode === 'protect' ? 'Action' : 'Would do'}>{TREATMENTS[treatment].label}</FieldItem>
        )}
        <Happening
          label={item.hold === 'quarantine' ? 'Quarantined' : 'Held'}
          at={item.quarantined_at}
          by={item.quarantined_by}
        />
        {item.quarantined_into_id && (
          <FieldItem label="Held as">
            <Untrusted mono>{item.quarantined_into_id}</Untrusted>
          </FieldItem>
        )}
        <Happening label="Restored" at={item.restored_at} by={item.restored_by} />
      </FieldList>
    </Section>
  );
}
