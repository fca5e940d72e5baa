import { Box, Button } from '@postern/ui';
import { useState } from 'react';

const STEP = 100;

/** The start of a list that may be long, and a section's last row that shows more of it. */
export function useFirst<T>(all: T[], atFirst: number) {
  const [count, setCount] = useState(atFirst);
  const more = all.length > count && (
    <Box px="4" py="2" borderTopWidth="1px">
      <Button size="2xs" onClick={() => setCount(count + STEP)}>
        Show more ({(all.length - count).toLocaleString('en-US')} left)
      </Button>
    </Box>
  );
  return [all.slice(0, count), more] as const;
}
