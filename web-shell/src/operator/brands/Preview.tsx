import { Box, Flex, Grid, Stack, Text } from '@postern/ui';
import type { CSSProperties } from 'react';
import { accentOf } from '../../app/brand';
import { BrandMark } from '../../layout/Logo';
import type { Definition } from './useBrands';

const IS_COLOR = /^#[0-9a-f]{6}$/i;

/** The theme derives its colours again under a mode's class, from the accent that is set there. */
function Mode({ brand, mode }: { brand: Definition; mode: 'light' | 'dark' }) {
  const accent = accentOf(brand, mode === 'dark');
  const style = { '--accent': IS_COLOR.test(accent) ? accent : 'initial' } as CSSProperties;
  return (
    <Box role="img" aria-label={`In ${mode} mode`} className={`chakra-theme ${mode}`} style={style} minW="0">
      <Stack gap="3" p="4" bg="bg.panel" color="fg" borderWidth="1px" borderColor="border" rounded="l3">
        <BrandMark name={brand.name} logo={brand.logo} />
        <Stack gap="0.5">
          <Text px="2" py="1" rounded="l2" bg="accent.subtle" color="accent.fg" fontWeight="medium" truncate>
            {brand.dashboards?.main}
          </Text>
          <Text px="2" py="1" color="fg.muted" truncate>
            {brand.dashboards?.shadow}
          </Text>
        </Stack>
        <Flex align="center" gap="4">
          <Text px="3" py="1" rounded="l2" bg="accent.solid" color="accent.contrast" fontWeight="medium">
            A button
          </Text>
          <Text color="accent.fg">A link</Text>
        </Flex>
      </Stack>
    </Box>
  );
}

export function Preview({ brand }: { brand: Definition }) {
  return (
    <Grid gap="3" alignContent="start">
      <Mode brand={brand} mode="light" />
      <Mode brand={brand} mode="dark" />
    </Grid>
  );
}
