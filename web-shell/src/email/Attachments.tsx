import { ErrorNotice, FieldItem, FieldList, QueryBoundary, Section, Stack, Untrusted } from '@postern/ui';
import { unwrap } from '../api/client';
import type { EmailProfile, FileProfile, Schemas } from '../api/types';
import { Contents, useContents } from '../file/Contents';
import { FileHeading } from '../file/FileLine';
import { Hashes } from '../file/Hashes';
import { useTenantQuery } from '../tenant/context';
import { partsOf } from './request';

function Attachment({ file, found }: { file: FileProfile; found?: Schemas['AttachmentPreview'] }) {
  return (
    <Stack as="li" px="4" py="3" gap="2" _notFirst={{ borderTopWidth: '1px' }}>
      <FileHeading file={file} />
      <FieldList labelWidth="6rem">
        <FieldItem label="Declared type">
          <Untrusted>{file.mimeType}</Untrusted>
        </FieldItem>
        <Contents found={found} />
        <Hashes file={file} />
      </FieldList>
    </Stack>
  );
}

export function Attachments({ email }: { email: EmailProfile }) {
  const query = useTenantQuery(['attachments', email.entityId], (api) =>
    unwrap(api.GET('/api/v1/sql_queries/{app}/email_attachments', partsOf(email))),
  );
  const contents = useContents(email.entityId);
  const foundIn = ({ entityId }: FileProfile) =>
    contents.data?.attachments.find(({ file }) => file.entityId === entityId);
  return (
    <Section title="Attachments" flush>
      <ErrorNotice error={contents.error} />
      <QueryBoundary query={query}>
        {({ rows }) => (
          <ul>
            {rows.map((file) => (
              <Attachment key={file.entityId} file={file} found={foundIn(file)} />
            ))}
          </ul>
        )}
      </QueryBoundary>
    </Section>
  );
}
