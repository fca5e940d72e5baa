import { FieldItem, FieldList, Section, Time, Untrusted } from '@postern/ui';
import type { EmailProfile } from '../api/types';
import { MODES } from '../policies/policy';

interface HappeningProps {
  label: string;
  at?: string | null;
  by?: string | null;
  note?: string | null;
}

export function Happening({ label, at, by, note }: HappeningProps) {
  if (!at) return null;
  return (
    <FieldItem label={label}>
      <Time value={at} />
      {by && <Untrusted>{by === 'system' ? ' by policy' : ` by ${by}`}</Untrusted>}
      {note && <Untrusted display="block" color="fg.muted">{`“${note}”`}</Untrusted>}
    </FieldItem>
  );
}

export function ProtectionRules({ rules }: { rules: string[] }) {
  return <FieldItem label="Rules">{rules.length > 0 && <Untrusted>{rules.join(', ')}</Untrusted>}</FieldItem>;
}

/** The profile's mode, workflow, quarantine and restore fields. Imported mail has none. */
export function Protection({ email }: { email: EmailProfile }) {
  if (!email.mta_mode && !email.quarantined_at) return null;
  return (
    <Section title="Protection">
      <FieldList labelWidth="6rem">
        <FieldItem label="Mode">{email.mta_mode && MODES[email.mta_mode]}</FieldItem>
        <FieldItem label="Scanned">{email.is_inline_scanning ? 'Before delivery' : 'After delivery'}</FieldItem>
        <ProtectionRules rules={email.matched_workflows} />
        <Happening label="Quarantined" at={email.quarantined_at} by={email.quarantined_by} />
        <Happening label="Requested" at={email.restoration_request_dt} note={email.restore_commentary} />
        <Happening label="Declined" at={email.declined_at} by={email.declined_by} note={email.restore_decline_reason} />
        <Happening label="Released" at={email.restored_at} by={email.restored_by} />
        {email.restored_at && email.is_attachment_restored && (
          <FieldItem label="Attachments">Released with it</FieldItem>
        )}
      </FieldList>
    </Section>
  );
}
