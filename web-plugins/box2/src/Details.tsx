import {
  FieldItem,
  FieldList,
  formatCount,
  formatValue,
  QueryBoundary,
  Untrusted,
  usePanelQuery,
  type ProfileTabPanelProps,
} from '@postern/ui';

const AUDIENCES: Record<string, string> = {
  open: 'Anyone with the link',
  company: 'People in the company',
  collaborators: 'Collaborators only',
};

function describeLink({ link_access, link_has_password, link_previews, link_downloads }: Record<string, unknown>) {
  if (typeof link_access !== 'string') return 'None of its own';
  const audience = `${AUDIENCES[link_access] ?? link_access}${link_has_password ? ', with a password' : ''}`;
  const uses = [formatCount(Number(link_previews), 'preview'), formatCount(Number(link_downloads), 'download')];
  return `${audience}: ${uses.join(' and ')}`;
}

function factsOf(file: Record<string, unknown>) {
  return Object.entries({
    'Shared link': describeLink(file),
    Classification: file.classification,
    Version: file.version,
    'Last changed by': file.modified_by,
    'Locked by': file.locked_by,
    Comments: file.comments,
    Tags: Array.isArray(file.tags) && file.tags.join(', '),
    'File ID': file.file_id,
    'SHA-1': file.sha1,
  }).filter(([, value]) => value);
}

export default function Details({ request }: ProfileTabPanelProps) {
  return (
    <QueryBoundary query={usePanelQuery(request, 'entity/particulars')}>
      {(file) => (
        <FieldList>
          {factsOf(file).map(([label, value]) => (
            <FieldItem key={label} label={label}>
              <Untrusted>{formatValue(value)}</Untrusted>
            </FieldItem>
          ))}
        </FieldList>
      )}
    </QueryBoundary>
  );
}
