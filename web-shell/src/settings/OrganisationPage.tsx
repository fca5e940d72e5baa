import {
  Box,
  CheckboxField,
  Form,
  FormField,
  Grid,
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

const FLAGS: { name: 'md5_storage' | 'sha256_display'; label: string; help: string }[] = [
  { name: 'md5_storage', label: 'Store and show MD5', help: 'Files that arrive while this is off never get one.' },
  { name: 'sha256_display', label: 'Show SHA-256', help: 'On the profiles of files and attachments.' },
];

const APP_FEATURES = [
  {
    name: 'files_behind_links',
    label: 'Scan files behind links',
    help: 'When a link in an email leads to a file in a connected drive, that file’s verdict counts for the email.',
  },
  {
    name: 'sensitivity_labels',
    label: 'Collect sensitivity labels',
    help: 'Connectors read the labels of files, for profiles, queries and policies.',
  },
  {
    name: 'troubleshooting_debug',
    label: 'Troubleshooting',
    help: 'Admins can list, through the API, the changes that an app has announced and that are not yet fetched.',
  },
];

function ConfigForm({ config }: { config: Schemas['TenantInfo'] }) {
  const worded = APP_FEATURES.map(({ name }) => name);
  const others = config.known_features.filter((name) => !worded.includes(name));
  const feature = (name: string) => ({
    name: `feature ${name}`,
    defaultChecked: config.flags.features?.[name] !== false,
  });
  const save = useTenantMutation((api, value: FormValues) => {
    const isTicked = (name: string) => value(name) !== '';
    // Features of plugins that are disabled for now have no box, and keep their setting.
    const features = {
      ...config.flags.features,
      ...Object.fromEntries([...worded, ...others].map((name) => [name, isTicked(`feature ${name}`)])),
    };
    const body = {
      trusted_hops: splitList(value('trusted_hops')),
      domains: splitList(value('domains')),
      flags: { ...config.flags, ...Object.fromEntries(FLAGS.map(({ name }) => [name, isTicked(name)])), features },
      brand: {
        ...config.brand,
        name: value('brand'),
        accent_color: value('accent').trim() || null,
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
      <BannerFields brand={config.brand} />
      <Section title="File hashes">
        <Stack gap="3">
          {FLAGS.map((flag) => (
            <CheckboxField key={flag.name} {...flag} defaultChecked={config.flags[flag.name]} />
          ))}
        </Stack>
      </Section>
      <Section title="Connected apps">
        <Stack gap="3">
          {APP_FEATURES.map(({ name, ...words }) => (
            <CheckboxField key={name} {...words} {...feature(name)} />
          ))}
        </Stack>
      </Section>
      <Section title="Features" description="Switches that the enabled engines offer, by the names in their manifests.">
        <Grid templateColumns="repeat(auto-fill, minmax(18rem, 1fr))" gap="3">
          {others.map((name) => (
            <CheckboxField key={name} label={name} {...feature(name)} />
          ))}
        </Grid>
      </Section>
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
