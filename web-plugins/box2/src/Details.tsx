import type { ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  link_access: 'Shared link’s audience',
  link_has_password: 'Link has a password',
  link_previews: 'Previews by link',
  link_downloads: 'Downloads by link',
  classification: 'Classification',
  version: 'Version',
  modified_by: 'Last changed by',
  locked_by: 'Locked by',
  comments: 'Comments',
  tags: 'Tags',
  file_id: 'File ID',
  sha1: 'SHA-1',
};

export default function Details({ request }: ProfileTabPanelProps) {
  return <Facts request={request} labels={LABELS} empty="This file is not in Box." />;
}
