import {
  DataTable,
  EmptyState,
  FormDialog,
  PageHeader,
  QueryBoundary,
  Section,
  Surface,
  Time,
  Untrusted,
  type Column,
} from '@postern/ui';
import { Plus } from 'lucide-react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { refreshSession } from '../auth/session';
import { Page } from '../layout/Page';
import { ConfirmButton } from '../lib/ConfirmButton';
import { DialogButton, RowDialogButton } from '../lib/DialogButton';
import { VisitingTechnicians } from '../msp/VisitingTechnicians';
import { useTenantMutation, useTenantQuery } from '../tenant/context';
import { InviteDialog } from './InviteDialog';
import { ResendInvitation } from './ResendInvitation';
import { RoleField, useRoles } from './roles';

type Member = Schemas['Member'];

const byId = (id: string) => ({ params: { path: { id } } });

// The member may be the user themselves, so each change also reloads the session.

function RoleDialog({ member, onClose }: { member: Member; onClose: () => void }) {
  const change = useTenantMutation(
    (api, role_id: string) =>
      unwrap(api.PUT('/api/v1/members/{id}', { ...byId(member.id), body: { role_id } })).then(refreshSession),
    onClose,
  );
  return (
    <FormDialog
      title={`Change the role of ${member.email}`}
      submitLabel="Save"
      state={change}
      onSubmit={(value) => change.mutate(value('role'))}
      onClose={onClose}
    >
      <RoleField initial={member.role_id} />
    </FormDialog>
  );
}

function MemberActions({ member }: { member: Member }) {
  return (
    <>
      <RowDialogButton
        aria-label={`Change role of ${member.email}`}
        dialog={(close) => <RoleDialog member={member} onClose={close} />}
      >
        Change role
      </RowDialogButton>
      <ConfirmButton
        verb="Remove"
        target={member.email}
        action={(api) => unwrap(api.DELETE('/api/v1/members/{id}', byId(member.id))).then(refreshSession)}
      >
        They lose access to this tenant at once. Their account stays.
      </ConfirmButton>
    </>
  );
}

export default function MembersPage() {
  const query = useTenantQuery(['members'], (api) => unwrap(api.GET('/api/v1/members')));
  const { nameOf, mayGrant } = useRoles();
  const memberColumns: Column<Member>[] = [
    { id: 'email', header: 'Email', cell: (member) => <Untrusted truncate>{member.email}</Untrusted> },
    { id: 'name', header: 'Name', cell: (member) => <Untrusted truncate>{member.name}</Untrusted> },
    {
      id: 'role',
      header: 'Role',
      width: '11rem',
      cell: (member) => <Untrusted truncate>{nameOf(member.role_id)}</Untrusted>,
    },
    { id: 'joined', header: 'Joined', width: '9rem', cell: (member) => <Time value={member.joined_at} relative /> },
    {
      id: 'actions',
      header: '',
      width: '12rem',
      align: 'end',
      cell: (member) => mayGrant(member.role_id) && <MemberActions member={member} />,
    },
  ];
  const invitationColumns: Column<Schemas['PendingInvitation']>[] = [
    { id: 'email', header: 'Email', cell: ({ email }) => <Untrusted truncate>{email}</Untrusted> },
    {
      id: 'role',
      header: 'Role',
      width: '11rem',
      cell: ({ role_id }) => <Untrusted truncate>{nameOf(role_id)}</Untrusted>,
    },
    { id: 'expires', header: 'Expires', width: '9rem', cell: ({ expires_at }) => <Time value={expires_at} relative /> },
    {
      id: 'actions',
      header: '',
      width: '12rem',
      align: 'end',
      cell: ({ id, email, role_id }) =>
        mayGrant(role_id) && (
          <>
            <ResendInvitation email={email} role_id={role_id} />
            <ConfirmButton
              verb="Revoke"
              target={`the invitation of ${email}`}
              action={(api) => unwrap(api.DELETE('/api/v1/invitations/{id}', byId(id)))}
            >
              Its link stops working.
            </ConfirmButton>
          </>
        ),
    },
  ];
  return (
    <Page title="Members" narrow>
      <PageHeader
        title="Members"
        description="Who can sign in to this tenant. Operators can open every tenant without being listed."
        actions={
          <DialogButton primary dialog={(close) => <InviteDialog onClose={close} />}>
            <Plus /> Invite
          </DialogButton>
        }
      />
      <QueryBoundary query={query}>
        {({ members, invitations }) => (
          <>
            <Surface>
              <DataTable
                label="Members"
                columns={memberColumns}
                rows={members}
                rowKey={({ id }) => id}
                minWidth="48rem"
                empty={
                  <EmptyState title="No members yet">Invite someone, and they appear here once they accept.</EmptyState>
                }
              />
            </Surface>
            {invitations.length > 0 && (
              <Section title="Open invitations" flush>
                <DataTable
                  label="Open invitations"
                  columns={invitationColumns}
                  rows={invitations}
                  rowKey={({ email }) => email}
                  minWidth="48rem"
                />
              </Section>
            )}
          </>
        )}
      </QueryBoundary>
      <VisitingTechnicians />
    </Page>
  );
}
