// Rows for a `FieldList`, which files and messages share.
import { FieldItem, Link, Time, Untrusted } from '@postern/ui';
import { Mailbox } from '../email/Mailbox';
import { AppLink } from '../lib/AppLink';
import { useTenant } from '../tenant/context';
import type { Item } from './item';

export function OwnerField({ label, item }: { label: string; item: Item }) {
  const tenant = useTenant();
  const { owner_name: name, owner_email: address, owner_entity_id: id } = item;
  const owner = (name || address) && <Mailbox name={name ?? ''} address={address ?? ''} />;
  return (
    <FieldItem label={label}>
      {owner && id && tenant.can('directory.read') ? (
        <AppLink to={tenant.entityPath('user', id)}>{owner}</AppLink>
      ) : (
        owner
      )}
    </FieldItem>
  );
}

export function TimeField({ label, value }: { label: string; value?: string | null }) {
  return <FieldItem label={label}>{value && <Time value={value} />}</FieldItem>;
}

/** The address comes from a plugin, so the link says where it leads. */
export function AddressField({ item }: { item: Item }) {
  const url = URL.parse(item.fileURL ?? '');
  if (url?.protocol !== 'https:') return null;
  return (
    <FieldItem label="In its app">
      <Link href={url.href} target="_blank" rel="noreferrer">
        Open at {url.host}
      </Link>
    </FieldItem>
  );
}

/** What the app itself calls the item and its place. */
export function ProviderIds({ item }: { item: Item }) {
  const ids = {
    'Id in the app': item.provider_id,
    'User’s id': item.actor_id,
    'Team’s id': item.team_id,
    'Channel’s id': item.channel_id,
    'Conversation’s id': item.conversation_id,
    'Message’s id': 'messageId' in item ? item.messageId : null,
  };
  return Object.entries(ids).map(
    ([label, id]) =>
      id && (
        <FieldItem key={label} label={label}>
          <Untrusted mono>{id}</Untrusted>
        </FieldItem>
      ),
  );
}
