import { chakra, Text } from '@postern/ui';
import { Link } from 'react-router';
import { AppLink } from '../lib/AppLink';
import { toAddress, type Selection } from '../query/selection';
import { useTenant } from '../tenant/context';

export const Anchor = chakra(Link);

export const exactly = (count: number) => count.toLocaleString('en-US');

/** Gives the address at which the query builder lists a selection's rows. */
export function useRowsPath() {
  const tenant = useTenant();
  return (query: Selection) => tenant.path('queries/new') + toAddress(query);
}

/** A number that leads to the rows behind it. */
export function Count({ count, query, label }: { count: number; query: Selection; label: string }) {
  const rowsPath = useRowsPath();
  if (count === 0) return <Text color="fg.subtle">0</Text>;
  return (
    <AppLink to={rowsPath(query)} aria-label={`${label}: ${exactly(count)}`}>
      {exactly(count)}
    </AppLink>
  );
}
