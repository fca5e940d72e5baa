import {
  Badge,
  Box,
  FieldItem,
  FieldList,
  Flex,
  formatCount,
  humanise,
  Section,
  Text,
  Time,
  Untrusted,
} from '@postern/ui';
import { unwrap } from '../api/client';
import type { EmailProfile, Schemas } from '../api/types';
import { Confirm } from '../lib/ConfirmButton';
import { Copyable } from '../lib/Copyable';
import { DialogButton } from '../lib/DialogButton';
import { useCopies, type Copy } from '../quarantine/useCopies';
import { useTenant } from '../tenant/context';
import { useFirst } from './useFirst';
import { BANNERS } from './words';

const COPIES_AT_FIRST = 3;

const PASSWORD_STATES: Record<Schemas['PasswordStatus'], { label: string; palette: string }> = {
  waiting: { label: 'Waiting for the password', palette: 'blue' },
  locked_out: { label: 'Too many wrong passwords', palette: 'orange' },
  released: { label: 'Released', palette: 'green' },
  quarantined: { label: 'Opened and quarantined', palette: 'red' },
};

const lacksOriginals = (copy: Copy) => copy.cleaned_files.length + copy.locked_files.length > 0;

const hasRecord = (copy: Copy) =>
  lacksOriginals(copy) || !!(copy.link_replacement ?? copy.smart_banner_category ?? copy.alteration_note);

function riskOf({ password_protected_status: status }: Copy) {
  if (status === 'quarantined') return 'What they hold was found to be harmful, unreadable or against policy.';
  return status ? 'Without the password, what they hold has not been scanned.' : 'Any active content is still in them.';
}

function SendOriginal({ emailId, copy }: { emailId: string; copy: Copy }) {
  const params = { path: { email_id: emailId, copy_id: copy.copy_id } };
  const dialog = (close: () => void) => (
    <Confirm
      verb="Send"
      target={`the original to ${copy.mailbox}`}
      action={(api) => unwrap(api.POST('/api/v1/emails/{email_id}/copies/{copy_id}/original', { params }))}
      onClose={close}
    >
      The message is delivered again, with its attachments as they came, and cannot be recalled. {riskOf(copy)}
    </Confirm>
  );
  return (
    <DialogButton size="2xs" aria-label={`Send the original to ${copy.mailbox}`} dialog={dialog}>
      Send the original
    </DialogButton>
  );
}

function CleanedFile({ file: { name, removed, is_withheld } }: { file: Schemas['CleanedFile'] }) {
  return (
    <Box _notFirst={{ mt: '1.5' }}>
      <Untrusted>{name}</Untrusted>
      {(is_withheld ? ['It could not be cleaned, and was held back.'] : removed).map((line, at) => (
        <Untrusted key={at} display="block" fontSize="xs" color="fg.muted">
          {line}
        </Untrusted>
      ))}
    </Box>
  );
}

function Password({ copy, status }: { copy: Copy; status: Schemas['PasswordStatus'] }) {
  const { label, palette } = PASSWORD_STATES[status];
  return (
    <>
      <FieldItem label="Held back">
        {copy.locked_files.map((name, at) => (
          <Untrusted key={at} display="block">
            {name}
          </Untrusted>
        ))}
      </FieldItem>
      <FieldItem label="Password">
        <Badge colorPalette={palette}>{label}</Badge>{' '}
        <Text as="span" color="fg.muted">
          {formatCount(copy.password_attempts, 'attempt')}
        </Text>
      </FieldItem>
      {copy.password_protected_uuid && (
        <FieldItem label="Request id">
          <Copyable label="request id" value={copy.password_protected_uuid} />
        </FieldItem>
      )}
    </>
  );
}

function AlteredCopy({ emailId, copy }: { emailId: string; copy: Copy }) {
  const maySend = useTenant().can('entities.quarantine');
  const { mailbox, smart_banner_category: banner, cleaned_files, password_protected_status: status } = copy;
  return (
    <Box role="group" aria-label={`Copy for ${mailbox}`} px="4" py="3" _notFirst={{ borderTopWidth: '1px' }}>
      <Flex gap="3" mb="2" align="center" justify="space-between">
        <Untrusted fontWeight="medium">{mailbox}</Untrusted>
        {maySend && lacksOriginals(copy) && !copy.original_sent_at && !copy.is_quarantine && (
          <SendOriginal emailId={emailId} copy={copy} />
        )}
      </Flex>
      <FieldList labelWidth="6rem">
        {copy.link_replacement && <FieldItem label="Links">{humanise(copy.link_replacement)}</FieldItem>}
        {banner && <FieldItem label="Banner">{BANNERS[banner]}</FieldItem>}
        {cleaned_files.length > 0 && (
          <FieldItem label="Cleaned">
            {cleaned_files.map((file, at) => (
              <CleanedFile key={at} file={file} />
            ))}
          </FieldItem>
        )}
        {status && <Password copy={copy} status={status} />}
        {copy.original_sent_at && (
          <FieldItem label="Original sent">
            <Time value={copy.original_sent_at} />
          </FieldItem>
        )}
        {copy.alteration_note && (
          <FieldItem label="Note">
            <Untrusted>{copy.alteration_note}</Untrusted>
          </FieldItem>
        )}
      </FieldList>
    </Box>
  );
}

/** What the gateway did to each copy. Draws nothing for mail that it passed on as it came. */
export function Alterations({ email }: { email: EmailProfile }) {
  const [copies, more] = useFirst(useCopies(email.entityId).data?.filter(hasRecord) ?? [], COPIES_AT_FIRST);
  if (copies.length === 0) return null;
  return (
    <Section title="Safeguards" description="How each copy was altered. This profile shows the original." flush>
      {copies.map((copy) => (
        <AlteredCopy key={copy.copy_id} emailId={email.entityId} copy={copy} />
      ))}
      {more}
    </Section>
  );
}
