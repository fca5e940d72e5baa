import { Button, FieldItem, FieldList, QueryBoundary, Section, Time } from '@postern/ui';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { unwrap } from '../api/client';
import { AppName } from '../apps/AppName';
import { Attachments } from '../email/Attachments';
import { Authentication } from '../email/Authentication';
import { BodyPreview } from '../email/BodyPreview';
import { LinkedFiles } from '../email/LinkedFiles';
import { Mailbox } from '../email/Mailbox';
import { ExposureSummary } from '../file/ExposureSummary';
import { FileDetails } from '../file/FileDetails';
import { useFile, useMessage } from '../items/item';
import { ItemActions } from '../items/ItemActions';
import { MessageFields } from '../message/MessageFields';
import { MessageText } from '../message/MessageText';
import { Links } from '../scan/Links';
import { useTenant, useTenantQuery } from '../tenant/context';

const about = (entity_id: string) => ({ params: { path: { app: 'common' }, query: { entity_id } } });

function ProfileLink({ to }: { to: string }) {
  return (
    <Button asChild size="2xs">
      <Link to={to}>Open the profile</Link>
    </Button>
  );
}

interface EmailEvidenceProps {
  id: string;
  isForward: boolean;
  /** Shown above the sender's authentication. */
  children: ReactNode;
}

/** The body waits for a click, since reading it is audited. */
export function EmailEvidence({ id, isForward, children }: EmailEvidenceProps) {
  const tenant = useTenant();
  const [showsContent, setShowsContent] = useState(false);
  const query = useTenantQuery(['email', id], (api) =>
    unwrap(api.GET('/api/v1/sql_queries/{app}/entity/email', about(id))),
  );
  const actions = (
    <>
      {tenant.can('content.read') && (
        <Button size="2xs" aria-expanded={showsContent} onClick={() => setShowsContent(!showsContent)}>
          {showsContent ? 'Hide' : 'Show'} body and links
        </Button>
      )}
      <ProfileLink to={tenant.entityPath('email', id)} />
    </>
  );
  return (
    <QueryBoundary query={query} lines={5}>
      {(email) => (
        <>
          <Section title={isForward ? 'The forward' : 'The email'} actions={actions}>
            <FieldList labelWidth="5rem">
              <FieldItem label="From">
                <Mailbox name={email.from_name} address={email.from} />
              </FieldItem>
              {email.ReplyTo.map((mailbox, index) => (
                <FieldItem key={index} label="Reply-To">
                  <Mailbox {...mailbox} />
                </FieldItem>
              ))}
              <FieldItem label="Received">
                <Time value={email.received_at} /> through <AppName name={email.source} />
              </FieldItem>
            </FieldList>
          </Section>
          {showsContent && <Links entityId={id} />}
          {showsContent && <BodyPreview email={email} />}
          {email.attachment_count > 0 && <Attachments email={email} />}
          <LinkedFiles emailId={id} />
          {children}
          {!isForward && <Authentication email={email} />}
        </>
      )}
    </QueryBoundary>
  );
}

export function FileEvidence({ id }: { id: string }) {
  const tenant = useTenant();
  return (
    <QueryBoundary query={useFile(id)} lines={5}>
      {(file) => (
        <>
          <ItemActions item={file} />
          {file.exposure && <ExposureSummary file={file} />}
          <Section title="The file" actions={<ProfileLink to={tenant.entityPath('file', id)} />}>
            <FileDetails file={file} />
          </Section>
        </>
      )}
    </QueryBoundary>
  );
}

export function MessageEvidence({ id }: { id: string }) {
  const tenant = useTenant();
  return (
    <QueryBoundary query={useMessage(id)} lines={5}>
      {(message) => (
        <>
          <ItemActions item={message} />
          <Section title="The message" actions={<ProfileLink to={tenant.entityPath('message', id)} />}>
            <MessageFields message={message} />
          </Section>
          <MessageText id={id} />
        </>
      )}
    </QueryBoundary>
  );
}
