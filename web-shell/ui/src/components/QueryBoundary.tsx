import { Box, Button, HStack, Skeleton, Stack } from '@chakra-ui/react';
import { CircleAlert, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from './EmptyState';
import { Notice } from './Notice';

/** The part of a TanStack Query result that the boundary reads. */
export interface QueryState<T> {
  data: T | undefined;
  error: Error | null;
  isFetching: boolean;
  refetch: () => unknown;
}

export function Loading({ lines = 3 }: { lines?: number }) {
  return (
    <Stack role="status" aria-label="Loading" p="4" gap="4">
      {Array.from({ length: lines }, (_, line) => (
        <Skeleton key={line} h="4" w={`${95 - (line % 3) * 15}%`} bg="bg.muted" />
      ))}
    </Stack>
  );
}

export interface QueryBoundaryProps<T> {
  query: QueryState<T>;
  /** How many lines the placeholder has. */
  lines?: number;
  children: (data: T) => ReactNode;
}

/** Not a fault, and nothing that trying again would mend. */
const isNotPermitted = (error: Error | null) => !!error && 'code' in error && error.code === 'forbidden';

/** Draws a query's loading and error states. A failed refresh keeps the old data, under a warning. */
export function QueryBoundary<T>({ query, lines, children }: QueryBoundaryProps<T>) {
  const { data, error } = query;
  const retry = (size: 'xs' | '2xs') => (
    <Button size={size} loading={query.isFetching} onClick={() => query.refetch()}>
      Try again
    </Button>
  );
  if (isNotPermitted(error)) {
    return (
      <HStack p="4" color="fg.muted">
        <Lock /> Your role does not include this.
      </HStack>
    );
  }
  if (data === undefined) {
    if (!error) return <Loading lines={lines} />;
    return (
      <Box role="alert">
        <EmptyState icon={<CircleAlert />} title="This could not be loaded" action={retry('xs')}>
          {error.message}
        </EmptyState>
      </Box>
    );
  }
  return (
    <>
      {error && (
        <Notice tone="warning" action={retry('2xs')}>
          This may be out of date. {error.message}
        </Notice>
      )}
      {children(data)}
    </>
  );
}
