import type { ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  shared_drive: 'Shared drive',
  last_changed_by: 'Last changed by',
  editors_can_share: 'Editors can share it',
  viewers_can_download: 'Viewers can download it',
  in_trash: 'In the trash',
  scanned_as: 'Exported for scanning as',
  read_as: 'Read as',
};

export default function Particulars({ request }: ProfileTabPanelProps) {
  return <Facts request={request} labels={LABELS} empty="This did not come from Google Drive." />;
}
