import { Flex } from '@postern/ui';
import type { ComponentProps } from 'react';

/** A strip above the page, in its `colorPalette`. */
export function Banner(props: ComponentProps<typeof Flex>) {
  return (
    <Flex
      role="note"
      px={{ base: '3', md: '6' }}
      py="1.5"
      gap="2"
      align="center"
      fontSize="xs"
      bg="colorPalette.subtle/50"
      color="colorPalette.fg"
      borderBottomWidth="1px"
      {...props}
    />
  );
}
