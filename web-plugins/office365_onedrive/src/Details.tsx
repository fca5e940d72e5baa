import type { ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  site: 'Site',
  library: 'Library',
  changed_by: 'Last changed by',
  created_with: 'Created with',
  malware: 'Malware that Microsoft found',
};

export default function Details({ request }: ProfileTabPanelProps) {
  return <Facts request={request} labels={LABELS} empty="This did not come from this app's drives." />;
}
