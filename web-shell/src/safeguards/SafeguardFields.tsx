import { Box, CheckboxField, Notice, Section, Stack, Text } from '@postern/ui';
import type { Schemas } from '../api/types';
import { AppLink } from '../lib/AppLink';
import { Chips } from '../policies/inputs';
import { useTenant } from '../tenant/context';
import { PublicUrlNotice } from './PublicUrlNotice';
import { BANNER_KINDS, BANNERS } from './words';

type Safeguards = Schemas['Safeguards'];

/** Each of these puts links to the portal in mail. */
const SWITCHES = [
  {
    name: 'rewrites_links',
    label: 'Rewrite links',
    help: 'Each link leads through the portal, which judges it again at every click.',
  },
  {
    name: 'cleans_attachments',
    label: 'Clean attachments',
    help: 'Removes macros, scripts and embedded files from Office documents and PDFs. The recipient can ask for the original.',
  },
  {
    name: 'asks_for_passwords',
    label: 'Ask for passwords',
    help: 'Holds a password-protected attachment back until the recipient gives its password and it has been scanned.',
  },
] as const;

interface SafeguardFieldsProps {
  mode: Schemas['Mode'];
  safeguards: Safeguards;
  onChange: (safeguards: Safeguards) => void;
}

export function SafeguardFields({ mode, safeguards, onChange }: SafeguardFieldsProps) {
  const tenant = useTenant();
  const { banners = [] } = safeguards;
  const addsLinks = SWITCHES.some(({ name }) => safeguards[name]);
  return (
    <Section
      title="Safeguards"
      description="In protect mode, these alter mail on its way to your own people. Signed and encrypted mail is left alone."
    >
      <Stack gap="3">
        {SWITCHES.map((one) => (
          <CheckboxField
            key={one.name}
            {...one}
            defaultChecked={safeguards[one.name]}
            onChange={({ target }) => onChange({ ...safeguards, [one.name]: target.checked })}
          />
        ))}
        <Box>
          <Text>Banners</Text>
          <Text fontSize="xs" color="fg.muted" mb="1.5">
            Incoming mail gets the first of the chosen ones that applies. Reword them under{' '}
            {tenant.can('tenant.manage') ? (
              <AppLink to={tenant.path('settings/organisation')} target="_blank">
                Organisation
              </AppLink>
            ) : (
              'Organisation'
            )}
            .
          </Text>
          <Chips
            label="Banners"
            options={BANNER_KINDS.map((value) => ({ value, label: BANNERS[value] }))}
            value={banners}
            onChange={(changed) => onChange({ ...safeguards, banners: changed })}
          />
        </Box>
        {mode === 'monitor' && (addsLinks || banners.length > 0) && (
          <Notice>This policy only monitors, so it alters no mail yet.</Notice>
        )}
        {addsLinks && <PublicUrlNotice />}
      </Stack>
    </Section>
  );
}
