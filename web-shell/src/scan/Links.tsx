import { EmptyState, QueryBoundary, Section, Stack, Text, Untrusted } from '@postern/ui';
import { unwrap } from '../api/client';
import { useTenantQuery } from '../tenant/context';

const SOURCES: Record<string, string> = { text: 'Plain text', html: 'HTML', document: 'Document', qr_code: 'QR code' };
/** As many as the server keeps of one entity. */
const KEPT = 500;

export function Links({ entityId: entity_id }: { entityId: string }) {
  const query = useTenantQuery(['links', entity_id], (api) =>
    unwrap(api.GET('/api/v1/sp_findings/get_sp_link_bulk', { params: { query: { entity_id } } })),
  );
  const cut = query.data?.links.length === KEPT ? ` No more than ${KEPT} are listed.` : '';
  return (
    <Section title="Links" description={`Shown as text, so that none is opened by accident.${cut}`} flush>
      <QueryBoundary query={query}>
        {({ links }) =>
          links.length === 0 ? (
            <EmptyState title="No links were found" />
          ) : (
            <ul>
              {links
                .toSorted((a, b) => b.findings.length - a.findings.length)
                .map(({ url, text, source, file, findings }, index) => (
                  <Stack as="li" key={index} px="4" py="2.5" gap="0.5" _notFirst={{ borderTopWidth: '1px' }}>
                    <Untrusted mono>{url}</Untrusted>
                    <Text fontSize="xs" color="fg.muted">
                      {SOURCES[source] ?? source}
                      {file && (
                        <>
                          {' '}
                          in <Untrusted>{file}</Untrusted>
                        </>
                      )}
                      {text && text !== url && (
                        <>
                          , shown as “<Untrusted>{text}</Untrusted>”
                        </>
                      )}
                    </Text>
                    {[...new Set(findings)].map((finding) => (
                      <Untrusted key={finding} dir="ltr" color="orange.fg">
                        {finding}
                      </Untrusted>
                    ))}
                  </Stack>
                ))}
            </ul>
          )
        }
      </QueryBoundary>
    </Section>
  );
}
