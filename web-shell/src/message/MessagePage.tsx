import { QueryBoundary, Section } from '@postern/ui';
import { useParams } from 'react-router';
import type { MessageProfile } from '../api/types';
import { FileLine } from '../file/FileLine';
import { useFile, useMessage } from '../items/item';
import { HISTORY_TAB, ItemProfile, type ItemTab } from '../items/ItemProfile';
import { ItemProtection } from '../items/ItemProtection';
import { Tags } from '../tasks/Tags';
import { MessageFields } from './MessageFields';
import { MessageText } from './MessageText';

function CarriedFile({ id }: { id: string }) {
  return (
    <QueryBoundary query={useFile(id)} lines={1}>
      {(file) => <FileLine file={file} />}
    </QueryBoundary>
  );
}

function Overview({ item: message }: { item: MessageProfile }) {
  return (
    <>
      <Section title="Details">
        <MessageFields message={message} />
        <Tags type="message" id={message.entityId} />
      </Section>
      <MessageText id={message.entityId} />
      {message.file_ids.length > 0 && (
        <Section title="Files" flush>
          {message.file_ids.map((id) => (
            <CarriedFile key={id} id={id} />
          ))}
        </Section>
      )}
      <ItemProtection item={message} />
    </>
  );
}

const TABS: ItemTab<MessageProfile>[] = [{ label: 'Overview', View: Overview }, HISTORY_TAB];

export default function MessagePage() {
  return <ItemProfile type="message" query={useMessage(useParams().id ?? '')} tabs={TABS} />;
}
