import type { ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  shared_folder: 'Shared folder',
  is_in_team_folder: 'In a team folder',
  namespace: 'Namespace',
  revision: 'Revision',
  locked_by: 'Locked by',
  exported_as: 'Scanned as',
  client_modified: 'Changed, by the uploader’s clock',
  content_hash: 'Content hash (not its SHA-256)',
};

export default function Details({ request }: ProfileTabPanelProps) {
  return <Facts request={request} labels={LABELS} empty="This file is not in Dropbox." />;
}
