import type { ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  team: 'Team',
  place_type: 'Type of chat or channel',
  outsiders: 'Members from outside',
  importance: 'Importance',
  is_reply: 'Reply in a thread',
  policy_action: 'Policy action in Teams',
  site: 'Site that stores it',
  library: 'Library',
};

export default function Details({ request }: ProfileTabPanelProps) {
  return <Facts request={request} labels={LABELS} empty="This did not come from Teams." />;
}
