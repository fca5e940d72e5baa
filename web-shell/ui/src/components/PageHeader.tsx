import { Box, Flex, Heading, HStack } from '@chakra-ui/react';
import type { ReactNode } from 'react';

export interface PageHeaderProps {
  title: ReactNode;
  /** Beside the title: a verdict, a count. */
  aside?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, aside, description, actions }: PageHeaderProps) {
  return (
    <Flex as="header" gap="4" justify="space-between" align="start" wrap="wrap">
      <Box flex="1" minW="60">
        <HStack gap="3" minH="8">
          <Heading as="h1" size="lg" letterSpacing="tight" minW="0" lineClamp={3}>
            {title}
          </Heading>
          {aside}
        </HStack>
        {description && (
          <Box color="fg.muted" data-prose>
            {description}
          </Box>
        )}
      </Box>
      {actions && <HStack>{actions}</HStack>}
    </Flex>
  );
}
