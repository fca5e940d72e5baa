import { FieldItem, FieldList, Untrusted } from '@postern/ui';
import type { MessageProfile } from '../api/types';
import { AppName } from '../apps/AppName';
import { AddressField, OwnerField, ProviderIds, TimeField } from '../items/fields';

export function MessageFields({ message }: { message: MessageProfile }) {
  return (
    <FieldList>
      <OwnerField label="From" item={message} />
      <FieldItem label="Channel">
        <Untrusted>{message.channel_name ?? ''}</Untrusted>
        {message.channel_name && ', '}
        {message.is_public ? 'open to the organisation' : 'private'}
        {message.isExternal && ', with people from outside'}
      </FieldItem>
      <TimeField label="Sent" value={message.received_at} />
      <TimeField label="Last changed" value={message.updated_at} />
      <FieldItem label="Source">
        <AppName name={message.source} />
      </FieldItem>
      <AddressField item={message} />
      <ProviderIds item={message} />
    </FieldList>
  );
}
