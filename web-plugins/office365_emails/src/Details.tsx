import type { ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  is_read: 'Read',
  importance: 'Importance',
  inbox_tab: 'Inbox tab',
  categories: 'Categories',
  labels: 'Sensitivity labels in its header',
};

export default function Details({ request }: ProfileTabPanelProps) {
  return <Facts request={request} labels={LABELS} empty="This did not come from Exchange Online." />;
}
