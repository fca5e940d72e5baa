import { PageHeader, QueryBoundary, Untrusted, VerdictBadge, type QueryState } from '@postern/ui';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { isNoSuchEntity } from '../api/errors';
import { NotFound } from '../app/NotFound';
import { fileName } from '../file/fileName';
import { Columns } from '../layout/Columns';
import { Page } from '../layout/Page';
import { ProfileTabs } from '../layout/ProfileTabs';
import { BackLink } from '../lib/BackLink';
import { PanelSection } from '../panels/PanelSection';
import { useProfileTabs } from '../panels/usePanels';
import { ScanColumn } from '../scan/ScanColumn';
import { ShareButton } from '../shared/ShareButton';
import { useTenant } from '../tenant/context';
import { Troubleshooting, useTroubleshootingTab } from '../troubleshooting/Troubleshooting';
import { ExposureBadge } from './exposure';
import { History } from './History';
import type { Item, ItemType } from './item';
import { ItemActions } from './ItemActions';

export interface ItemTab<Profile> {
  path?: string;
  label: string;
  /** For a table that needs the place of the scan results too. */
  isWide?: boolean;
  View: (props: { item: Profile }) => ReactNode;
}

export const HISTORY_TAB: ItemTab<Item> = {
  path: 'history',
  label: 'History',
  View: ({ item }) => <History id={item.entityId} />,
};

const TroubleshootingOfItem = ({ item }: { item: Item }) => <Troubleshooting id={item.entityId} />;

const WORDS = {
  file: { title: 'File', list: 'Files' },
  message: { title: 'Chat message', list: 'Chat messages' },
};

interface ItemProfileProps<Profile> {
  type: ItemType;
  query: QueryState<Profile>;
  tabs: ItemTab<Profile>[];
  /** In the header, beside "Share". */
  buttons?: ReactNode;
}

/** The page of the file or the message that the address names. */
export function ItemProfile<Profile extends Item>({ type, query, tabs, buttons }: ItemProfileProps<Profile>) {
  const { id = '', tab } = useParams();
  const tenant = useTenant();
  const debugTabs = useTroubleshootingTab().map((one) => ({ ...one, isWide: true, View: TroubleshootingOfItem }));
  const own = [...tabs, ...debugTabs].find(({ path }) => path === tab);
  const panelTabs = useProfileTabs(id);
  const panel = panelTabs.tabs.find(({ path }) => path === tab)?.panel;
  const allTabs = [...tabs, ...panelTabs.tabs, ...debugTabs];
  if (isNoSuchEntity(query.error)) return <NotFound>{`This tenant has no such ${type}.`}</NotFound>;
  if (query.data && !own && !panel && !panelTabs.isLoading) return <NotFound />;
  return (
    <Page title={query.data ? fileName(query.data.title) : WORDS[type].title}>
      <BackLink to={tenant.path(`${type}s`)}>{WORDS[type].list}</BackLink>
      <QueryBoundary key={id} query={query} lines={8}>
        {(item) => (
          <>
            <PageHeader
              title={<Untrusted>{fileName(item.title)}</Untrusted>}
              aside={
                <>
                  <VerdictBadge verdict={item.entity_security_result} size="md" />
                  <ExposureBadge exposure={item.exposure} size="md" />
                </>
              }
              actions={
                <>
                  {buttons}
                  <ShareButton type={type} id={id} />
                </>
              }
            />
            <ItemActions item={item} />
            {allTabs.length > 1 && (
              <ProfileTabs label={`Parts of the ${type}`} base={tenant.entityPath(type, id)} tabs={allTabs} />
            )}
            {own?.isWide ? (
              <own.View item={item} />
            ) : (
              <Columns aside={<ScanColumn entityId={id} />}>
                {own && <own.View item={item} />}
                {panel && <PanelSection panel={panel} entity={{ type, id }} />}
              </Columns>
            )}
          </>
        )}
      </QueryBoundary>
    </Page>
  );
}
