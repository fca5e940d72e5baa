import { Badge, formatCount, HStack } from '@postern/ui';
import type { Schemas } from '../api/types';
import { SampleBadge } from '../layout/TenantSwitcher';

export type TenantOverview = Schemas['TenantOverview'];

interface Concern {
  text: string;
  isGrave: boolean;
}

/** What someone should look into. Open events are ordinary work, and so are not among them. */
export function concernsOf(tenant: TenantOverview): Concern[] {
  const counted = (count: number, one: string, many?: string): Concern[] =>
    count > 0 ? [{ text: formatCount(count, one, many), isGrave: true }] : [];
  return [
    ...counted(tenant.deferred_mail, 'delivery put off', 'deliveries put off'),
    ...counted(tenant.troubled_connections, 'connection in trouble', 'connections in trouble'),
    ...counted(tenant.dead_jobs, 'failed job'),
    ...tenant.expiries.map(({ summary, days_left }) => ({ text: summary, isGrave: days_left === 0 })),
  ];
}

export function Concerns({ tenant }: { tenant: TenantOverview }) {
  const concerns = concernsOf(tenant);
  return (
    <HStack gap="1" wrap="wrap">
      {concerns.length === 0 && <Badge colorPalette="green">No trouble</Badge>}
      {concerns.map(({ text, isGrave }) => (
        <Badge key={text} colorPalette={isGrave ? 'red' : 'orange'} whiteSpace="normal">
          {text}
        </Badge>
      ))}
    </HStack>
  );
}

export function TenantBadges({ tenant: { is_sample, suspended_at, plan } }: { tenant: TenantOverview }) {
  return (
    <>
      {suspended_at && <Badge colorPalette="red">Suspended</Badge>}
      {is_sample && <SampleBadge />}
      {plan.is_msp && <Badge colorPalette="purple">MSP</Badge>}
      {plan.deploymentMode === 'poc' && <Badge colorPalette="blue">Trial</Badge>}
    </>
  );
}
