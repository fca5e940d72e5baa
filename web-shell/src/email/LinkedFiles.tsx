import { ErrorNotice, Section } from '@postern/ui';
import { unwrap } from '../api/client';
import { FileLine } from '../file/FileLine';
import { useTenantQuery } from '../tenant/context';

/** Without any, it draws nothing. */
export function LinkedFiles({ emailId: email_id }: { emailId: string }) {
  const { data, error } = useTenantQuery(
    ['linked files', email_id],
    (api) => unwrap(api.GET('/api/v1/emails/{email_id}/linked_files', { params: { path: { email_id } } })),
    { pollWhile: ({ rows }) => rows.some((file) => file.entity_security_result === 'pending') },
  );
  if (!data?.rows.length) return <ErrorNotice error={error} />;
  return (
    <Section title="Linked files" description="What its links lead to in your connected drives." flush>
      {data.rows.map((file) => (
        <FileLine key={file.entityId} file={file} />
      ))}
    </Section>
  );
}
