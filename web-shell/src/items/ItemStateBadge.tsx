import { Badge } from '@postern/ui';
import { HOLDS, type Hold } from './item';

/** Draws nothing for an item that is in its place. */
export function ItemStateBadge({ hold, isDeleted }: { hold?: Hold | null; isDeleted?: boolean }) {
  if (isDeleted) return <Badge flexShrink={0}>Deleted</Badge>;
  if (!hold) return null;
  return (
    <Badge colorPalette="orange" flexShrink={0}>
      {HOLDS[hold].state}
    </Badge>
  );
}
