import { Form, FormField, Notice, Section, Textarea } from '@postern/ui';
import { globalApi, unwrap } from '../../api/client';
import type { Schemas } from '../../api/types';
import { AppLink } from '../../lib/AppLink';
import { splitList } from '../../lib/splitList';
import { SaveChanges } from '../../settings/SaveChanges';
import { aboutTenant, consolePath, useOperatorChange } from '../useTenants';

export function Domains({ tenant: { name, domains, shared_domains } }: { tenant: Schemas['TenantDetails'] }) {
  const save = useOperatorChange((domains: string[]) =>
    unwrap(globalApi.PUT('/api/v1/tenants/{name}/domains', { ...aboutTenant(name), body: { domains } })),
  );
  return (
    <Form
      onSubmit={(value) => save.mutate(splitList(value('domains')))}
      onChange={() => save.isSuccess && save.reset()}
    >
      {shared_domains.map(({ domain, tenant }) => (
        <Notice key={`${domain} ${tenant}`} tone="warning">
          <AppLink to={`${consolePath(tenant)}/domains`}>{tenant}</AppLink> lists {domain} too. Only one of them can
          receive its mail, and neither’s admins can turn the gateway on.
        </Notice>
      ))}
      <Section title="Domains">
        <FormField label="Mail domains" help="One on each line. Its own admins can add any that no other tenant has.">
          <Textarea name="domains" rows={6} defaultValue={domains.join('\n')} required />
        </FormField>
      </Section>
      <SaveChanges save={save} />
    </Form>
  );
}
