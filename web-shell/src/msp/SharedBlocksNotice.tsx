import { formatCount, Notice } from '@postern/ui';
import { unwrap } from '../api/client';
import { AppLink } from '../lib/AppLink';
import { useTenant, useTenantQuery } from '../tenant/context';

export const useSharedBlocks = () => useTenantQuery(['shared blocks'], (api) => unwrap(api.GET('/api/v1/msp/blocks')));

export function SharedBlocksNotice() {
  const tenant = useTenant();
  const list = useSharedBlocks().data;
  if (!list?.entries.length) return null;
  return (
    <Notice>
      The shared block list of {list.managed_by ?? tenant.name} applies here too, with{' '}
      {formatCount(list.entries.length, 'entry', 'entries')}.{' '}
      <AppLink to={tenant.path('msp/blocks')}>See the list</AppLink>
    </Notice>
  );
}
