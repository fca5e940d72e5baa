import { FieldItem, FieldList, formatCount, Section, Time } from '@postern/ui';
import { AppLink } from '../../lib/AppLink';
import { tenantPath } from '../../tenant/context';
import { Concerns, type TenantOverview } from '../TenantBadges';
import { consolePath } from '../useTenants';

export function Health({ tenant }: { tenant: TenantOverview }) {
  const { name, holdings, plan } = tenant;
  const link = (path: string, text: string) => (
    <AppLink data-prose to={tenantPath(name, path)}>
      {text}
    </AppLink>
  );
  return (
    <Section title="Health">
      <FieldList labelWidth="9rem">
        <FieldItem label="Trouble">
          <Concerns tenant={tenant} />
        </FieldItem>
        <FieldItem label="Events">
          {link('events', `${tenant.open_events.toLocaleString()} open`)}
          {tenant.grave_events > 0 && `, ${tenant.grave_events.toLocaleString()} of them high or critical`}
        </FieldItem>
        <FieldItem label="Held">
          {link('quarantine', formatCount(holdings.held_mail, 'email'))}
          {holdings.held_items > 0 &&
            `, and ${formatCount(holdings.held_items, 'file or chat message', 'files and chat messages')}`}
        </FieldItem>
        <FieldItem label="Not yet delivered">
          {link('gateway', formatCount(holdings.undelivered_mail, 'email'))}
        </FieldItem>
        <FieldItem label="Last mail">{tenant.last_mail_at && <Time value={tenant.last_mail_at} relative />}</FieldItem>
        <FieldItem label="Members">{link('settings/members', formatCount(tenant.members, 'member'))}</FieldItem>
        {plan.is_msp ? (
          <FieldItem label="As an MSP">
            {link('msp/tenants', 'Its tenants')} · {link('msp/technicians', 'Technicians')} ·{' '}
            {link('msp/blocks', 'Shared block list')}
          </FieldItem>
        ) : (
          <FieldItem label="Managed by">
            {plan.managed_by && (
              <AppLink data-prose to={consolePath(plan.managed_by)}>
                {plan.managed_by}
              </AppLink>
            )}
          </FieldItem>
        )}
        <FieldItem label="Created">
          <Time value={tenant.created_at} />
        </FieldItem>
      </FieldList>
    </Section>
  );
}
