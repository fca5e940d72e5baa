import { Badge, FieldItem, FieldList, formatSize, HStack, humanise, Untrusted } from '@postern/ui';
import type { ReactNode } from 'react';
import type { FileProfile } from '../api/types';
import { Subject } from '../email/Subject';
import { AddressField, OwnerField, ProviderIds, TimeField } from '../items/fields';
import { AppLink } from '../lib/AppLink';
import { Copyable } from '../lib/Copyable';
import { Hashes } from './Hashes';

interface FileFieldsProps {
  file: FileProfile;
  /** Makes the carrying email or chat message a link, for those who can open it. */
  parentPath?: string;
  /** Drawn in place of the source's id. */
  source?: ReactNode;
}

function InApp({ file, parentPath }: FileFieldsProps) {
  const labels = file.labels.map((label) => (
    <Badge key={label}>
      <Untrusted>{label}</Untrusted>
    </Badge>
  ));
  return (
    <>
      <OwnerField label="Owner" item={file} />
      {file.channel_name ? (
        <FieldItem label="Channel">
          <Untrusted>{file.channel_name}</Untrusted>
        </FieldItem>
      ) : (
        <FieldItem label="Folder">{file.parentTitle && <Untrusted>{file.parentTitle}</Untrusted>}</FieldItem>
      )}
      {parentPath && (
        <FieldItem label="Attached to">
          <AppLink to={parentPath}>A chat message</AppLink>
        </FieldItem>
      )}
      <FieldItem label="Labels">{labels.length > 0 && <HStack wrap="wrap">{labels}</HStack>}</FieldItem>
      <TimeField label={file.sent_at ? 'Sent' : 'Created'} value={file.made_at} />
      <TimeField label="Last changed" value={file.updated_at} />
    </>
  );
}

function InEmail({ file, parentPath }: FileFieldsProps) {
  const parent = <Subject>{file.parentTitle ?? ''}</Subject>;
  return (
    <>
      <FieldItem label="Attached to">{parentPath ? <AppLink to={parentPath}>{parent}</AppLink> : parent}</FieldItem>
      <FieldItem label="Message-ID">
        {file.messageId && <Copyable label="Message-ID" value={file.messageId} />}
      </FieldItem>
      <TimeField label="Sent" value={file.sent_at} />
      {file.isQuarantine && <FieldItem label="Quarantined">With its email</FieldItem>}
    </>
  );
}

export function FileFields(props: FileFieldsProps) {
  const { file, source } = props;
  return (
    <FieldList labelWidth="6rem">
      {file.exposure ? <InApp {...props} /> : file.attachedTo && <InEmail {...props} />}
      <TimeField label="Received" value={file.received_at} />
      <FieldItem label="Size">{formatSize(file.fileSize)}</FieldItem>
      <FieldItem label="Extension">{file.extension && <Untrusted>{file.extension}</Untrusted>}</FieldItem>
      <FieldItem label="Declared type">{file.mimeType && <Untrusted>{file.mimeType}</Untrusted>}</FieldItem>
      <FieldItem label="Source">{source ?? humanise(file.source)}</FieldItem>
      <AddressField item={file} />
      {file.exposure && <ProviderIds item={file} />}
      <Hashes file={file} />
    </FieldList>
  );
}
