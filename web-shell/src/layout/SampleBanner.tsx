import { Text } from '@postern/ui';
import { FlaskConical } from 'lucide-react';
import { useSession } from '../auth/session';
import { AppLink } from '../lib/AppLink';
import { Banner } from './Banner';

export function SampleBanner() {
  const { account } = useSession();
  return (
    <Banner colorPalette="yellow">
      <FlaskConical />
      <Text flex="1">
        <strong>Sample tenant.</strong> The people and messages are made up; the verdicts come from the real engines.
      </Text>
      {account.is_operator && <AppLink to="/operator/start">Set up your own</AppLink>}
    </Banner>
  );
}
