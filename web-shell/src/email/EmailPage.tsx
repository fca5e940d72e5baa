import { PageHeader, QueryBoundary, Section, VerdictBadge } from '@postern/ui';
import type { ComponentType } from 'react';
import { useParams } from 'react-router';
import { unwrap } from '../api/client';
import { isNoSuchEntity } from '../api/errors';
import type { EmailProfile, Permission } from '../api/types';
import { NotFound } from '../app/NotFound';
import { AppName } from '../apps/AppName';
import { EmailEvent } from '../events/EmailEvent';
import { DownloadButton } from '../file/DownloadButton';
import { Columns } from '../layout/Columns';
import { Page } from '../layout/Page';
import { ProfileTabs } from '../layout/ProfileTabs';
import { BackLink } from '../lib/BackLink';
import { PanelSection } from '../panels/PanelSection';
import { useProfileTabs } from '../panels/usePanels';
import { MailActions } from '../quarantine/MailActions';
import { Alterations } from '../safeguards/Alterations';
import { Clicks } from '../safeguards/Clicks';
import { Links } from '../scan/Links';
import { ScanColumn } from '../scan/ScanColumn';
import { ShareButton } from '../shared/ShareButton';
import { Tags } from '../tasks/Tags';
import { useTenant, useTenantQuery } from '../tenant/context';
import { Troubleshooting, useTroubleshootingTab } from '../troubleshooting/Troubleshooting';
import { Attachments } from './Attachments';
import { Authentication } from './Authentication';
import { BodyPreview } from './BodyPreview';
import { Conversation } from './Conversation';
import { CorrectButton } from './CorrectButton';
import { EmailFields } from './EmailFields';
import { LinkedFiles } from './LinkedFiles';
import { Protection } from './Protection';
import { RawHeaders } from './RawHeaders';
import { Recipients } from './Recipients';
import { SimilarEmails } from './SimilarEmails';
import { NO_SUBJECT, Subject } from './Subject';
import { Timeline } from './Timeline';

function Overview({ email }: { email: EmailProfile }) {
  return (
    <>
      <Section title="Details">
        <EmailFields email={email} source={<AppName name={email.source} />} />
        <Tags type="email" id={email.entityId} />
      </Section>
      <Protection email={email} />
      <Alterations email={email} />
      {email.link_replacement && <Clicks email={email} />}
      <EmailEvent email={email} />
      {email.attachment_count > 0 && <Attachments email={email} />}
      <LinkedFiles emailId={email.entityId} />
      <Authentication email={email} />
      <Recipients email={email} />
      <SimilarEmails email={email} />
    </>
  );
}

interface Tab {
  path?: string;
  label: string;
  permission: Permission;
  View: ComponentType<{ email: EmailProfile }>;
}

const TABS: Tab[] = [
  { label: 'Overview', permission: 'entities.read', View: Overview },
  { path: 'body', label: 'Body', permission: 'content.read', View: BodyPreview },
  {
    path: 'links',
    label: 'Links',
    permission: 'content.read',
    View: ({ email }) => <Links entityId={email.entityId} />,
  },
  { path: 'headers', label: 'Headers', permission: 'content.read', View: RawHeaders },
  { path: 'timeline', label: 'Timeline', permission: 'entities.read', View: Timeline },
];

export default function EmailPage() {
  const { id = '', tab } = useParams();
  const tenant = useTenant();
  const query = useTenantQuery(
    ['email', id],
    (api) =>
      unwrap(
        api.GET('/api/v1/sql_queries/{app}/entity/email', {
          params: { path: { app: 'common' }, query: { entity_id: id } },
        }),
      ),
    { pollWhile: (email) => email.entity_security_result === 'pending' },
  );
  const tabs = TABS.filter(({ permission }) => tenant.can(permission));
  const View = tabs.find(({ path }) => path === tab)?.View;
  const panelTabs = useProfileTabs(id);
  const panel = panelTabs.tabs.find(({ path }) => path === tab)?.panel;
  const debugTabs = useTroubleshootingTab();
  const isDebugging = debugTabs.some(({ path }) => path === tab);
  if (!View && !panel && !isDebugging && !panelTabs.isLoading) return <NotFound />;
  if (isNoSuchEntity(query.error)) return <NotFound>This tenant has no such email.</NotFound>;

  return (
    <Page title={query.data ? query.data.subject || NO_SUBJECT : 'Email'}>
      <BackLink to={tenant.path('emails')}>Emails</BackLink>
      <QueryBoundary key={id} query={query} lines={10}>
        {(email) => (
          <>
            <PageHeader
              title={<Subject>{email.subject}</Subject>}
              aside={<VerdictBadge verdict={email.entity_security_result} size="md" />}
              actions={
                <>
                  <CorrectButton email={email} />
                  {!email.content_expired_at && <DownloadButton type="email" id={id} />}
                  <ShareButton type="email" id={id} />
                </>
              }
            />
            <MailActions emailId={id} />
            <ProfileTabs
              label="Parts of the email"
              base={tenant.entityPath('email', id)}
              tabs={[...tabs, ...panelTabs.tabs, ...debugTabs]}
            />
            {isDebugging ? (
              <Troubleshooting id={id} />
            ) : (
              <Columns
                aside={
                  <>
                    <ScanColumn entityId={id} />
                    <Conversation email={email} />
                  </>
                }
              >
                {View && <View email={email} />}
                {panel && <PanelSection panel={panel} entity={{ type: 'email', id }} />}
              </Columns>
            )}
          </>
        )}
      </QueryBoundary>
    </Page>
  );
}
