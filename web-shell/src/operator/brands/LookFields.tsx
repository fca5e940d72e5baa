import { Button, CheckboxField, ErrorNotice, FormField, Grid, HStack, Section, Stack, TextField } from '@postern/ui';
import { useMutation } from '@tanstack/react-query';
import { FileInput } from '../../lib/FileInput';
import { LOGO_TYPES, MAX_LOGO_KB, readLogo } from './logo';
import { Preview } from './Preview';
import type { Definition } from './useBrands';

export const USUAL_DASHBOARDS = { main: 'Main Dashboard', shadow: 'Shadow IT' };

/** The fields that the preview follows. */
export function LookFields({ look, change }: { look: Definition; change: (part: Partial<Definition>) => void }) {
  const logo = useMutation({ mutationFn: readLogo, onSuccess: (read) => change(read) });
  const dashboards = look.dashboards ?? USUAL_DASHBOARDS;
  const color = (key: 'accent_color' | 'dark_accent_color', label: string, placeholder: string) => (
    <TextField
      label={label}
      placeholder={placeholder}
      pattern="#[0-9a-fA-F]{6}"
      title="A colour such as #0f766e"
      value={look[key] ?? ''}
      onChange={({ target }) => change({ [key]: target.value.trim() || null })}
    />
  );
  const dashboard = (key: keyof typeof dashboards, label: string) => (
    <TextField
      label={label}
      required
      value={dashboards[key]}
      onChange={({ target }) => change({ dashboards: { ...dashboards, [key]: target.value } })}
    />
  );
  return (
    <Section title="Look" description="A colour’s lightness is adjusted wherever text would be hard to read.">
      <Grid templateColumns={{ lg: 'minmax(0, 1fr) 19rem' }} gap="6">
        <Stack gap="4">
          <TextField
            label="Name"
            required
            value={look.name}
            onChange={({ target }) => change({ name: target.value })}
          />
          <FormField
            label="Logo"
            help={`SVG, PNG or JPEG, up to ${MAX_LOGO_KB} kB. Best square: it is the browser tab’s icon too.`}
          >
            <HStack w="full">
              <FileInput
                accept={LOGO_TYPES.join()}
                onChange={({ target }) => target.files?.[0] && logo.mutate(target.files[0])}
              />
              {look.logo && <Button onClick={() => change({ logo: null, mail_logo: null })}>Remove logo</Button>}
            </HStack>
          </FormField>
          <ErrorNotice error={logo.error} />
          <Grid templateColumns={{ sm: '1fr 1fr' }} gap="4">
            {color('accent_color', 'Accent colour', '#2f5fd0')}
            {color('dark_accent_color', 'Accent in dark mode', 'The same')}
            {dashboard('main', 'Dashboard of all apps')}
            {dashboard('shadow', 'Dashboard of outside apps')}
          </Grid>
          <CheckboxField
            name="lets_tenants_restyle"
            label="A tenant’s admins may set a name and a colour of their own"
            defaultChecked={look.lets_tenants_restyle}
            onChange={({ target }) => change({ lets_tenants_restyle: target.checked })}
          />
        </Stack>
        <Preview brand={look} />
      </Grid>
    </Section>
  );
}
