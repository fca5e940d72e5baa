import {
  Box,
  Button,
  DataTable,
  ErrorNotice,
  HStack,
  IconButton,
  Notice,
  PageHeader,
  QueryBoundary,
  Section,
  Surface,
  Text,
  Untrusted,
  type Column,
} from '@postern/ui';
import { ArrowDown, ArrowUp, Plus } from 'lucide-react';
import { Link } from 'react-router';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { RowLink } from '../lib/AppLink';
import { ConfirmButton } from '../lib/ConfirmButton';
import { useUrlState } from '../lib/useUrlState';
import { summariseSafeguards } from '../safeguards/words';
import { TaskProgress } from '../tasks/TaskProgress';
import { useTenant, useTenantMutation } from '../tenant/context';
import { ModeBadge } from './badges';
import { describeScope, NOT_SCANNED, summariseRules, useGroups, usePolicies, type AppPolicies } from './policy';

/** The default policy has no id. */
type Row = Schemas['PolicyDraft'] & { id?: string };

function timingOf({ is_inline, has_mail }: AppPolicies) {
  if (is_inline) return 'Acts before delivery.';
  return has_mail
    ? 'Acts in the mailbox, soon after delivery.'
    : 'Acts soon after something is added, changed or shared.';
}

function AppSection({ app }: { app: AppPolicies }) {
  const tenant = useTenant();
  const mayChange = tenant.can('policies.manage');
  const groups = new Map(useGroups().data?.map(({ id, name }) => [id, name]));
  const move = useTenantMutation((api, { id, position }: { id: string; position: number }) =>
    unwrap(api.PUT('/api/v1/protection/policies/{id}/position', { params: { path: { id } }, body: { position } })),
  );
  const pathOf = (id = 'new') => tenant.path(`policies/${app.app_id}/${id}`);

  function controls({ id, name }: Row) {
    if (!id) return null;
    const at = app.policies.findIndex((policy) => policy.id === id);
    const arrow = (way: string, position: number, Icon: typeof ArrowUp) => (
      <IconButton
        size="2xs"
        variant="ghost"
        color="fg.muted"
        aria-label={`Move ${name} ${way}`}
        disabled={!app.policies[position]}
        onClick={() => move.mutate({ id, position })}
      >
        <Icon />
      </IconButton>
    );
    return (
      <HStack gap="0" justify="end">
        {app.policies.length > 1 && arrow('up', at - 1, ArrowUp)}
        {app.policies.length > 1 && arrow('down', at + 1, ArrowDown)}
        <ConfirmButton
          verb="Remove"
          target={`the policy ${name}`}
          action={(api) => unwrap(api.DELETE('/api/v1/protection/policies/{id}', { params: { path: { id } } }))}
        >
          What it covers falls to the next policy that fits. What it has quarantined stays there.
        </ConfirmButton>
      </HStack>
    );
  }

  const columns: Column<Row>[] = [
    {
      id: 'name',
      header: 'Policy',
      cell: ({ id, name, scope = {} }) => (
        <>
          <Box fontWeight="medium">
            <RowLink to={pathOf(id)}>
              <Untrusted truncate>{name}</Untrusted>
            </RowLink>
          </Box>
          <Untrusted truncate fontSize="xs" color="fg.muted">
            {id || app.policies.length === 0 ? describeScope(app, scope, groups) : 'Whatever no policy above covers'}
          </Untrusted>
        </>
      ),
    },
    { id: 'mode', header: 'Mode', width: '6rem', cell: ({ mode }) => <ModeBadge mode={mode} /> },
    {
      id: 'rules',
      header: 'Rules',
      width: '34%',
      cell: ({ rules, safeguards }) => (
        <>
          {summariseRules(app, rules).map((line) => (
            <Untrusted key={line} truncate>
              {line}
            </Untrusted>
          ))}
          <Text>{summariseSafeguards(safeguards)}</Text>
        </>
      ),
    },
    {
      id: 'not_scanned',
      header: 'Not scanned',
      width: '8.5rem',
      cell: ({ not_scanned = 'retry' }) => <Text>{app.has_mail ? NOT_SCANNED[not_scanned] : 'Leave it alone'}</Text>,
    },
    ...(mayChange ? [{ id: 'controls', header: '', width: '9rem', cell: controls }] : []),
  ];
  const isCovered = app.policies.some(({ scope = {} }) => Object.values(scope).every((part) => part.length === 0));
  return (
    <Section
      title={app.label}
      description={timingOf(app)}
      actions={
        mayChange && (
          <Button asChild>
            <Link to={pathOf()}>
              <Plus /> Add policy
            </Link>
          </Button>
        )
      }
      flush
    >
      <ErrorNotice error={move.error} />
      {app.alert_only.length > 0 && (
        <Box p="3">
          <Notice tone="warning">
            These connections can only read, so they stay monitored: {app.alert_only.join(', ')}.
          </Notice>
        </Box>
      )}
      <DataTable<Row>
        label={`Policies of ${app.label}`}
        columns={columns}
        rows={isCovered ? app.policies : [...app.policies, app.default_policy]}
        rowKey={({ id = 'default' }) => id}
        minWidth="48rem"
      />
    </Section>
  );
}

export default function PoliciesPage() {
  const query = usePolicies();
  const tasks = useUrlState().get('tasks').split(',').filter(Boolean);
  return (
    <Page title="Policies" narrow>
      <PageHeader
        title="Policies"
        description="What happens to mail, files and chat messages once they have a verdict. In each app, the first policy that fits the user applies."
      />
      {tasks.map((id) => (
        <Surface key={id} p="4">
          <TaskProgress id={id} />
        </Surface>
      ))}
      <QueryBoundary query={query} lines={6}>
        {(apps) => apps.map((app) => <AppSection key={app.app_id} app={app} />)}
      </QueryBoundary>
    </Page>
  );
}
