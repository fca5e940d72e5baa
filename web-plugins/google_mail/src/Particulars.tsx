import type { ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  mailbox: 'Mailbox',
  labels: 'Labels',
  category: 'Category',
  gmail_id: 'ID in Gmail',
  thread_id: 'Thread',
};

export default function Particulars({ request }: ProfileTabPanelProps) {
  return <Facts request={request} labels={LABELS} empty="This did not come from Gmail." />;
}
