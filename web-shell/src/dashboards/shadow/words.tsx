import { Badge } from '@postern/ui';
import type { Schemas } from '../../api/types';
import { useBrand } from '../../app/brand';
import { useApps } from '../../apps/useApps';
import { allOf, where, type Selection } from '../../query/selection';

export type ShadowApp = Schemas['ShadowApp'];
export type Status = Schemas['ShadowAppStatus'];

export const STATUSES: Record<Status, { label: string; palette: string; verb: string }> = {
  new: { label: 'To review', palette: 'accent', verb: 'Reopen' },
  approved: { label: 'Approved', palette: 'green', verb: 'Approve' },
  dismissed: { label: 'Dismissed', palette: 'gray', verb: 'Dismiss' },
};

export function StatusBadge({ status }: { status: Status }) {
  return <Badge colorPalette={STATUSES[status].palette}>{STATUSES[status].label}</Badge>;
}

/** The tools that find outside apps, the enabled ones first. Undefined until that is known. */
export const useFinders = () =>
  useApps()
    .data?.apps.filter(({ options }) => options.finds_apps)
    .toSorted((one, other) => Number(other.state === 'enabled') - Number(one.state === 'enabled'));

export const useShadowTitle = () => useBrand().dashboards.shadow;

export const emailsOf = (app: ShadowApp, user?: string): Selection => ({
  query_entity_type: 'email',
  include_copies: false,
  condition: allOf(where('shadow_app_id', 'is', app.id), ...(user ? [where('mailbox', 'is', user)] : [])),
});

export const grantsOf = (app: ShadowApp, ...more: ReturnType<typeof where>[]): Selection => ({
  query_entity_type: 'oauth_grant',
  condition: allOf(where('shadow_app_id', 'is', app.id), where('is_revoked', 'is', false), ...more),
});
