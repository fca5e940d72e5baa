import {
  Box,
  EmptyState,
  FieldItem,
  FieldList,
  humanise,
  PageHeader,
  QueryBoundary,
  Section,
  Text,
  Time,
  Untrusted,
  VerdictBadge,
} from '@postern/ui';
import { useQuery } from '@tanstack/react-query';
import { Link2Off } from 'lucide-react';
import { useParams } from 'react-router';
import { globalApi, unwrap } from '../api/client';
import { hasStatus } from '../api/errors';
import type { Schemas } from '../api/types';
import { BrandProvider } from '../app/brand';
import { EmailFields } from '../email/EmailFields';
import { Subject } from '../email/Subject';
import { FileFields } from '../file/FileFields';
import { fileName } from '../file/fileName';
import { TimeField } from '../items/fields';
import { Logo } from '../layout/Logo';
import { Page } from '../layout/Page';

function Entity({ entity }: Pick<Schemas['SharedEntity'], 'entity'>) {
  // No link is ever signed for a user or a group.
  if (!('entity_security_result' in entity)) return null;
  return (
    <>
      <PageHeader
        title={
          entity.entity_type === 'email' ? (
            <Subject>{entity.subject}</Subject>
          ) : (
            <Untrusted>{fileName(entity.title)}</Untrusted>
          )
        }
        aside={<VerdictBadge verdict={entity.entity_security_result} size="md" />}
      />
      <Section title="Details">
        {entity.entity_type === 'email' && <EmailFields email={entity} hideBcc />}
        {entity.entity_type === 'file' && <FileFields file={entity} />}
        {entity.entity_type === 'message' && (
          <FieldList>
            <TimeField label="Sent" value={entity.received_at} />
            <FieldItem label="Source">{humanise(entity.source)}</FieldItem>
            <FieldItem label="Files">{entity.file_ids.length}</FieldItem>
          </FieldList>
        )}
      </Section>
    </>
  );
}

function Summary({ shared: { entity, tenant, expires_at } }: { shared: Schemas['SharedEntity'] }) {
  return (
    <>
      <Entity entity={entity} />
      <Text color="fg.muted">
        Shared from {tenant}. This link works until <Time value={expires_at} />.
      </Text>
    </>
  );
}

export default function SharedPage() {
  const { link = '' } = useParams();
  const query = useQuery({
    queryKey: ['shared', link],
    queryFn: () => unwrap(globalApi.GET('/api/v1/{link}', { params: { path: { link } } })),
  });
  const expired = hasStatus(query.error, 410);
  const dead = expired || hasStatus(query.error, 401) || hasStatus(query.error, 404);
  return (
    <BrandProvider brand={query.data?.brand} isLoading={query.isLoading}>
      <Box as="main" maxW="3xl" mx="auto" py="6">
        <Page title="Shared link">
          <Logo />
          {dead ? (
            <EmptyState icon={<Link2Off />} title={expired ? 'This link has expired' : 'This link does not work'}>
              Ask whoever sent it for a new one.
            </EmptyState>
          ) : (
            <QueryBoundary query={query} lines={8}>
              {(shared) => <Summary shared={shared} />}
            </QueryBoundary>
          )}
        </Page>
      </Box>
    </BrandProvider>
  );
}
