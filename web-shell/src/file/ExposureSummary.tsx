import { Box, Button, Grid, HStack, Section } from '@postern/ui';
import { Link } from 'react-router';
import type { FileProfile } from '../api/types';
import { EXPOSURES } from '../items/exposure';
import { useTenant } from '../tenant/context';

const KINDS = [
  ['public', 'Links that anyone can open'],
  ['external', 'Shares with outsiders'],
  ['internal', 'Shares in the organisation'],
] as const;

export function ExposureSummary({ file }: { file: FileProfile }) {
  const tenant = useTenant();
  const toPermissions = (
    <Button asChild size="2xs">
      <Link to={`${tenant.entityPath('file', file.entityId)}/permissions`}>See who has access</Link>
    </Button>
  );
  return (
    <Section title="Exposure" actions={toPermissions} flush>
      <Grid as="dl" templateColumns="repeat(3, minmax(0, 1fr))">
        {KINDS.map(([kind, meaning]) => {
          const [{ label, palette, Icon }, count] = [EXPOSURES[kind], file.exposure_counts[kind]];
          return (
            <Box key={kind} px="4" py="3" colorPalette={palette} _notFirst={{ borderStartWidth: '1px' }}>
              <HStack as="dt" gap="1.5" color="fg.muted">
                <Icon /> {label}
              </HStack>
              <Box
                as="dd"
                aria-label={label}
                fontSize="xl"
                fontWeight="semibold"
                color={count > 0 ? 'colorPalette.fg' : 'fg.subtle'}
              >
                {count.toLocaleString('en-US')}
              </Box>
              <Box as="dd" fontSize="xs" color="fg.muted">
                {meaning}
              </Box>
            </Box>
          );
        })}
      </Grid>
    </Section>
  );
}
