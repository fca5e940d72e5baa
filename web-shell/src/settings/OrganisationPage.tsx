import {
  Box,
  Form,
  FormField,
  PageHeader,
  QueryBoundary,
  Section,
  Stack,
  Textarea,
  TextField,
  type FormValues,
} from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { splitList } from '../lib/splitList';
import { BannerFields, readBanners } from '../safeguards/BannerFields';
import { useTenantConfig } from '../tenant/config';
import { useTenant, useTenantMutation } from '../tenant/context';
import { SaveChanges } from './SaveChanges';

function ConfigForm({ config }: { config: Schemas['TenantInfo'] }) {
  const save = useTenantMutation((api, value: FormValues) => {
    const body = {
      trusted_hops: splitList(value('trusted_hops')),
      domains: splitList(value('domains')),
      flags: config.flags,
      brand: {
        ...config.brand,
        ...(!config.brand.is_fixed && { name: value('brand'), accent_color: value('accent').trim() || null }),
        banners: readBanners(value),
      },
    };
    return unwrap(api.PUT('/api/v1/tenant', { body }));
  });
  return (
    <Form onSubmit={(value) => save.mutate(value)} onChange={() => save.isSuccess && save.reset()}>
      <Section
        title="Mail domains"
        description="Mail between these and their subdomains is internal, and engines watch for imitations of them."
      >
        <Box maxW="md">
          <FormField label="Domains" help="One on each line.">
            <Textarea name="domains" rows={4} required spellCheck={false} defaultValue={config.domains.join('\n')} />
          </FormField>
        </Box>
      </Section>
      <Section
        title="Trusted mail servers"
        description="Only what these wrote in Received and Authentication-Results headers is believed."
      >
        <Box maxW="md">
          <FormField label="Host names" help="Your own mail servers, one on each line. A domain covers its hosts.">
            <Textarea name="trusted_hops" rows={2} spellCheck={false} defaultValue={config.trusted_hops?.join('\n')} />
          </FormField>
        </Box>
      </Section>
      {!config.brand.is_fixed && (
        <Section title="Brand" description="How the portal looks to this tenant’s members, and on its shared links.">
          <Stack gap="4" maxW="md">
            <TextField label="Product name" name="brand" required defaultValue={config.brand.name} />
            <TextField
              label="Accent colour"
              name="accent"
              placeholder="#0f766e"
              help="Its lightness is adjusted to keep text readable. Leave it empty for the default."
              defaultValue={config.brand.accent_color ?? ''}
            />
          </Stack>
        </Section>
      )}
      <BannerFields brand={config.brand} />
      <SaveChanges save={save} />
    </Form>
  );
}

export default function OrganisationPage() {
  const query = useTenantConfig(useTenant().name);
  return (
    <Page title="Organisation" narrow>
      <PageHeader title="Organisation" />
      <QueryBoundary query={query} lines={6}>
        {(config) => <ConfigForm config={config} />}
      </QueryBoundary>
    </Page>
  );
}
