import { Form, QueryBoundary, Section, Select, type FormValues } from '@postern/ui';
import { globalApi, unwrap } from '../api/client';
import { SaveChanges } from '../settings/SaveChanges';
import { Consent, readConsent } from './brands/Consent';
import { useBrandChange, useBrands } from './brands/useBrands';

/** Lets an operator give the tenant of that name a brand. */
export function TenantBrand({ tenant }: { tenant: string }) {
  const save = useBrandChange((value: FormValues) =>
    unwrap(
      globalApi.PUT('/api/v1/tenants/{name}/brand', {
        params: { path: { name: tenant }, query: readConsent(value) },
        body: { brand_id: value('brand') },
      }),
    ),
  );
  const isMeant = (name: string) => name.toLowerCase() === tenant.toLowerCase();
  return (
    <Section title="Brand" description="What its people see in the portal, in mail and in reports.">
      <QueryBoundary query={useBrands()} lines={2}>
        {({ brands }) => (
          <Form key={tenant} onSubmit={(value) => save.mutate(value)} onChange={() => save.isSuccess && save.reset()}>
            <Select
              name="brand"
              aria-label="Brand"
              size="sm"
              width="xs"
              options={brands.map(({ id, definition }) => ({ value: id, label: definition.name }))}
              defaultValue={brands.find(({ tenants }) => tenants.some(isMeant))?.id}
            />
            <SaveChanges save={save}>
              <Consent error={save.error} />
            </SaveChanges>
          </Form>
        )}
      </QueryBoundary>
    </Section>
  );
}
