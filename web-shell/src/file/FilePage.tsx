import { FieldList, Notice, QueryBoundary, Section } from '@postern/ui';
import { useParams } from 'react-router';
import type { FileProfile } from '../api/types';
import { useFile } from '../items/item';
import { HISTORY_TAB, ItemProfile, type ItemTab } from '../items/ItemProfile';
import { ItemProtection } from '../items/ItemProtection';
import { Links } from '../scan/Links';
import { Tags } from '../tasks/Tags';
import { useTenant } from '../tenant/context';
import { Contents, useContents } from './Contents';
import { DownloadButton } from './DownloadButton';
import { ExposureSummary } from './ExposureSummary';
import { FileDetails } from './FileDetails';
import { FileEvents } from './FileEvents';
import { Permissions } from './Permissions';

/** Only bytes that were read have a hash. */
const hasContent = (file?: FileProfile) => !!file?.sha1;

function Inside({ id }: { id: string }) {
  const query = useContents(id);
  const mayRead = useTenant().can('content.read');
  const found = query.data?.attachments[0];
  if (!mayRead) return null;
  return (
    <>
      <Section title="Contents">
        <QueryBoundary query={query} lines={2}>
          {() => (
            <FieldList labelWidth="6rem">
              <Contents found={found} />
            </FieldList>
          )}
        </QueryBoundary>
      </Section>
      {found && found.link_count > 0 && <Links entityId={id} />}
    </>
  );
}

function Overview({ item: file }: { item: FileProfile }) {
  return (
    <>
      {!hasContent(file) && (
        <Notice tone="warning">
          Its content could not be had from its app, so it was not scanned and cannot be downloaded. The scan details
          say why.
        </Notice>
      )}
      {file.exposure && <ExposureSummary file={file} />}
      <Section title="Details">
        <FileDetails file={file} />
        <Tags type="file" id={file.entityId} />
      </Section>
      <ItemProtection item={file} />
      {hasContent(file) && <Inside id={file.entityId} />}
    </>
  );
}

const TABS: ItemTab<FileProfile>[] = [{ label: 'Overview', View: Overview }];

const TABS_IN_AN_APP: ItemTab<FileProfile>[] = [
  ...TABS,
  { path: 'permissions', label: 'Permissions', isWide: true, View: Permissions },
  { path: 'events', label: 'File events', isWide: true, View: FileEvents },
  HISTORY_TAB,
];

export default function FilePage() {
  const { id = '' } = useParams();
  const query = useFile(id);
  return (
    <ItemProfile
      type="file"
      query={query}
      tabs={query.data?.exposure ? TABS_IN_AN_APP : TABS}
      buttons={hasContent(query.data) && <DownloadButton type="file" id={id} />}
    />
  );
}
