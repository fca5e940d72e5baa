import { Notice, Stack, type ProfileTabPanelProps } from '@postern/ui';
import { Facts } from '../../shared/src/Facts';

const LABELS = {
  home: 'Belongs in',
  shared_with: 'Channel shared with',
  hold: 'Held by',
  permissions_removed: 'Permissions removed',
};

export default function Particulars({ request }: ProfileTabPanelProps) {
  return (
    <Stack gap="3">
      <Notice>
        The sample workspace is made up. Actions on it work as on a real service, and change nothing else.
      </Notice>
      <Facts request={request} labels={LABELS} empty="This did not come from the sample workspace." />
    </Stack>
  );
}
