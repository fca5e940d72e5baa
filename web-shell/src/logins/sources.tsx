import { Link, Text } from '@postern/ui';
import { unwrap } from '../api/client';
import { useTenant, useTenantQuery } from '../tenant/context';

export function useLoginSources() {
  const enabled = useTenant().can('entities.read');
  return useTenantQuery(['login sources'], (api) => unwrap(api.GET('/api/v1/logins/sources')), { enabled });
}

/** What the installed database's licence asks of every page that shows its results. */
export function LocationCredits() {
  return useLoginSources().data?.credits.map(({ text, url }) => (
    <Text key={url} fontSize="xs">
      <Link href={url} target="_blank" rel="noreferrer">
        {text}
      </Link>
    </Text>
  ));
}
