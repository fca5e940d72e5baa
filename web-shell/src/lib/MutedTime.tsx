import { Text, Time } from '@postern/ui';
import type { ComponentProps } from 'react';

export function MutedTime(props: ComponentProps<typeof Time>) {
  return (
    <Text color="fg.muted">
      <Time {...props} />
    </Text>
  );
}
