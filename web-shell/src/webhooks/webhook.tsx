import { Badge, CopyField, Text } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { useTenantQuery } from '../tenant/context';

export type Webhook = Schemas['Webhook'];

export const byId = (id: string) => ({ params: { path: { id } } });

export const useWebhooks = () =>
  useTenantQuery(['webhooks'], (api) => unwrap(api.GET('/api/v1/webhooks')), { live: true });

/** By `min_severity`, from 1. */
export const THRESHOLDS = ['All events', 'Low and above', 'Medium and above', 'High and above', 'Critical only'];

export function WebhookBadge({ webhook: { is_enabled, failing_since, delivered_at } }: { webhook: Webhook }) {
  if (!is_enabled) return <Badge>Paused</Badge>;
  if (failing_since) return <Badge colorPalette="red">Failing</Badge>;
  return delivered_at ? <Badge colorPalette="green">Working</Badge> : <Badge>Nothing sent yet</Badge>;
}

export function Secret({ value }: { value: string }) {
  return (
    <>
      <Text>The receiver checks each request’s signature with this. Copy it now: it is not shown again.</Text>
      <CopyField label="signing secret" value={value} />
    </>
  );
}
