import { revealInvisible, Stack } from '@postern/ui';
import { useEffect, type ReactNode } from 'react';
import { useBrandName } from '../app/brand';

export function useTitle(title: string) {
  const brand = useBrandName();
  useEffect(() => {
    document.title = [revealInvisible(title), brand].filter(Boolean).join(' · ');
  }, [title, brand]);
}

interface PageProps {
  /** For the window's title. */
  title: string;
  /** For forms and short tables, which read badly across a wide screen. */
  narrow?: boolean;
  children: ReactNode;
}

export function Page({ title, narrow, children }: PageProps) {
  useTitle(title);
  return (
    <Stack gap="4" px={{ base: '3', md: '6' }} py="4" w="full" maxW={narrow ? '5xl' : '120rem'}>
      {children}
    </Stack>
  );
}
