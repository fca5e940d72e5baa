import { FieldItem, Stack, Untrusted } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { useTenant, useTenantQuery } from '../tenant/context';

/** What unpacking found in an email's attachments, or in one file. */
export const useContents = (entity_id: string) =>
  useTenantQuery(
    ['contents', entity_id],
    (api) => unwrap(api.GET('/api/v1/sp_findings/get_sp_attachments_preview', { params: { query: { entity_id } } })),
    { enabled: useTenant().can('content.read') },
  );

function Lines({ label, lines }: { label: string; lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <FieldItem label={label}>
      <Stack gap="0.5" maxH="48" overflowY="auto">
        {lines.map((line, index) => (
          <Untrusted key={index} mono>
            {line}
          </Untrusted>
        ))}
      </Stack>
    </FieldItem>
  );
}

/** Rows for a `FieldList`. */
export function Contents({ found }: { found?: Schemas['AttachmentPreview'] }) {
  if (!found) return null;
  return (
    <>
      <FieldItem label="Real type">{found.kind && <Untrusted>{found.kind}</Untrusted>}</FieldItem>
      <Lines label="Files inside" lines={found.contents} />
      <Lines label="Macro hashes" lines={found.macro_hashes} />
      {found.link_count > 0 && <FieldItem label="Links">{found.link_count}</FieldItem>}
    </>
  );
}
