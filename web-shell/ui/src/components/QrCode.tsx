import { Box } from '@chakra-ui/react';
import { lazy, Suspense } from 'react';

// The encoder would otherwise weigh on every first load.
const QrPattern = lazy(() => import('./QrPattern'));

/** Dark on light in every theme, as some cameras read nothing else. */
export function QrCode({ label, value }: { label: string; value: string }) {
  return (
    <Box role="img" aria-label={label} boxSize="48" p="3" bg="white" borderWidth="1px" rounded="l2" flexShrink={0}>
      <Suspense>
        <QrPattern value={value} />
      </Suspense>
    </Box>
  );
}
