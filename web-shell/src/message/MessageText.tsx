import { Button, QueryBoundary, Section, Text, Untrusted } from '@postern/ui';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { unwrap } from '../api/client';
import { Links } from '../scan/Links';
import { useTenant } from '../tenant/context';

function Words({ id }: { id: string }) {
  const { name, api } = useTenant();
  // Outside the tenant's keys, or every refresh would be audited as another reading.
  const query = useQuery({
    queryKey: ['message text', name, id],
    queryFn: () => unwrap(api.GET('/api/v1/messages/{id}/text', { params: { path: { id } } })),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <QueryBoundary query={query} lines={2}>
      {({ text }) => (
        <Untrusted display="block" whiteSpace="pre-wrap" maxH="96" overflowY="auto">
          {text || '(no text)'}
        </Untrusted>
      )}
    </QueryBoundary>
  );
}

/** It waits for a click, since reading it is audited. */
export function MessageText({ id }: { id: string }) {
  const [isShown, setShown] = useState(false);
  if (!useTenant().can('content.read')) return null;
  const toggle = (
    <Button size="2xs" aria-expanded={isShown} onClick={() => setShown(!isShown)}>
      {isShown ? 'Hide' : 'Show'} text and links
    </Button>
  );
  return (
    <>
      <Section title="Text" actions={toggle}>
        {isShown ? <Words id={id} /> : <Text color="fg.muted">The audit log records who reads it.</Text>}
      </Section>
      {isShown && <Links entityId={id} />}
    </>
  );
}
