import {
  FieldItem,
  FieldList,
  formatCount,
  formatSize,
  formatValue,
  humanise,
  Stack,
  Time,
  Untrusted,
} from '@postern/ui';
import type { ReactNode } from 'react';
import type { EmailProfile, Schemas } from '../api/types';
import { Copyable } from '../lib/Copyable';
import { DIRECTIONS } from './direction';
import { Mailbox } from './Mailbox';

const ENCRYPTION: Record<EmailProfile['encryption_status'], string> = {
  none: 'None',
  smime: 'S/MIME',
  pgp: 'PGP',
  provider: 'By the mail provider',
};

const TRAINING: Record<Schemas['Training'], string> = {
  simulation: 'A phishing simulation',
  unverified: 'Claims to be a simulation, but comes from none of their sources',
  not_simulation: 'Not a known simulation',
};

const mailboxes = (list: Schemas['Mailbox'][]) =>
  list.length > 0 && (
    <Stack gap="0.5" maxH="32" overflowY="auto">
      {list.map((mailbox, index) => (
        <Mailbox key={index} {...mailbox} />
      ))}
    </Stack>
  );

interface EmailFieldsProps {
  email: EmailProfile;
  hideBcc?: boolean;
  /** Drawn in place of the source's id. */
  source?: ReactNode;
}

export function EmailFields({ email, hideBcc, source }: EmailFieldsProps) {
  return (
    <FieldList labelWidth="6rem">
      <FieldItem label="From">
        {(email.from || email.from_name) && <Mailbox name={email.from_name} address={email.from} />}
      </FieldItem>
      <FieldItem label="Reply-To">{mailboxes(email.ReplyTo)}</FieldItem>
      <FieldItem label="To">{mailboxes(email.to)}</FieldItem>
      <FieldItem label="Cc">{mailboxes(email.cc)}</FieldItem>
      {!hideBcc && <FieldItem label="Bcc">{mailboxes(email.bcc)}</FieldItem>}
      <FieldItem label="Sent">{email.sent_at && <Time value={email.sent_at} />}</FieldItem>
      <FieldItem label="Received">
        <Time value={email.received_at} />
      </FieldItem>
      <FieldItem label="Direction">{DIRECTIONS[email.direction]}</FieldItem>
      <FieldItem label="Source">{source ?? humanise(email.source)}</FieldItem>
      <FieldItem label="Folder">{email.folder_name && <Untrusted>{email.folder_name}</Untrusted>}</FieldItem>
      <FieldItem label="Quarantined">{formatValue(email.isQuarantine)}</FieldItem>
      <FieldItem label="Encryption">{ENCRYPTION[email.encryption_status]}</FieldItem>
      {email.training && <FieldItem label="Training">{TRAINING[email.training]}</FieldItem>}
      <FieldItem label="Size">
        {formatSize(email.size)}
        {email.attachment_count > 0 && `, with ${formatCount(email.attachment_count, 'attachment')}`}
      </FieldItem>
      <FieldItem label="Message-ID">
        {email.messageId && <Copyable label="Message-ID" value={email.messageId} />}
      </FieldItem>
      {email.sha256 && (
        <FieldItem label="SHA-256">
          <Copyable label="SHA-256" value={email.sha256} />
        </FieldItem>
      )}
    </FieldList>
  );
}
