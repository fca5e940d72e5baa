import type { ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  channel: 'Channel',
  channels: 'Channels',
  is_private: 'Private channel',
  is_shared: 'Shared with another organisation',
  is_reply: 'Reply in a thread',
  is_from_app: 'Posted by an app',
  files: 'Files',
  type: 'Type',
  has_public_link: 'Public link',
  stored_at: 'Stored in',
};

export default function Particulars({ request }: ProfileTabPanelProps) {
  return <Facts request={request} labels={LABELS} empty="This did not come from Slack." />;
}
