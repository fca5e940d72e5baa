import {
  Button,
  chakra,
  ErrorNotice,
  Form,
  FormField,
  Grid,
  HStack,
  Notice,
  PageHeader,
  PrimaryButton,
  QueryBoundary,
  Section,
  Select,
  TextField,
} from '@postern/ui';
import { Eye } from 'lucide-react';
import { useRef, useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { NotFound } from '../app/NotFound';
import { Page } from '../layout/Page';
import { BackLink } from '../lib/BackLink';
import { optionsOf } from '../lib/options';
import { RelayNotice } from '../reports/RelayNotice';
import { SafeguardFields } from '../safeguards/SafeguardFields';
import { useTenant, useTenantMutation } from '../tenant/context';
import { firstDraft, MODES, NOT_SCANNED, toDraft, usePolicies, type AppPolicies, type Draft } from './policy';
import { PreviewDialog } from './PreviewDialog';
import { Rules } from './Rules';
import { ScopeFields } from './ScopeFields';

function modeHelp({ has_mail }: AppPolicies, mode: Draft['mode']) {
  if (mode === 'monitor') return `Records what the rules would do, and changes ${has_mail ? 'no mail' : 'nothing'}.`;
  return `Acts on ${has_mail ? 'mail that arrives' : 'what is added, changed or shared'} from now on.`;
}

const NOT_SCANNED_HELP: Record<Draft['not_scanned'], string> = {
  retry: 'Scans again for about 20 minutes. Encrypted or oversized mail is held at once.',
  hold: 'Quarantines it, and lets it go if a later scan finishes and allows that.',
  deliver: 'Lets through whatever could not be read, such as an encrypted archive.',
};

function Editor({ app, stored }: { app: AppPolicies; stored?: Schemas['Policy'] }) {
  const tenant = useTenant();
  const navigate = useNavigate();
  const canHold = app.actions.includes('quarantine');
  const [draft, setDraft] = useState<Draft>(() => (stored ? toDraft(stored) : firstDraft(app)));
  const change = (changes: Partial<Draft>) => setDraft({ ...draft, ...changes });
  const [isPreviewing, setPreviewing] = useState(false);
  const form = useRef<HTMLFieldSetElement>(null);
  // Known from the first save on, so that trying again after a later failure adds no second policy.
  const [id, setId] = useState(stored?.id);
  const save = useTenantMutation(async (api, pastDays: number | undefined) => {
    const saved = await unwrap(
      id
        ? api.PUT('/api/v1/protection/policies/{id}', { params: { path: { id } }, body: draft })
        : api.POST('/api/v1/protection/policies', { body: draft }),
    );
    setId(saved.id);
    if (!pastDays) return '';
    const request = { params: { path: { id: saved.id } }, body: { days: pastDays } };
    return `?tasks=${(await unwrap(api.POST('/api/v1/protection/policies/{id}/apply', request))).task_ids.join()}`;
  });
  const saveAndLeave = (pastDays?: number) =>
    save.mutate(pastDays, { onSuccess: (search) => void navigate(tenant.path('policies') + search) });
  const mayChange = tenant.can('policies.manage');
  const startsProtecting = draft.mode === 'protect' && stored?.mode !== 'protect';

  return (
    <>
      <Form onSubmit={() => (startsProtecting ? setPreviewing(true) : saveAndLeave())}>
        <chakra.fieldset ref={form} disabled={!mayChange} display="flex" flexDirection="column" gap="4" minW="0">
          <Section title="Policy">
            <Grid templateColumns={{ md: '1fr 1fr 1fr' }} gap="4" alignItems="start">
              <TextField
                label="Name"
                required
                value={draft.name}
                onChange={({ target }) => change({ name: target.value })}
              />
              <FormField label="Mode" help={modeHelp(app, draft.mode)}>
                <Select
                  size="sm"
                  options={optionsOf(MODES)}
                  value={draft.mode}
                  onChange={({ target }) => change({ mode: target.value as Draft['mode'] })}
                />
              </FormField>
              {app.has_mail && (
                <FormField label="Mail that is not scanned" help={NOT_SCANNED_HELP[draft.not_scanned]}>
                  <Select
                    size="sm"
                    options={optionsOf(canHold ? NOT_SCANNED : { deliver: NOT_SCANNED.deliver })}
                    value={draft.not_scanned}
                    onChange={({ target }) => change({ not_scanned: target.value as Draft['not_scanned'] })}
                  />
                </FormField>
              )}
            </Grid>
          </Section>
          <ScopeFields hasMail={app.has_mail} scope={draft.scope} onChange={(scope) => change({ scope })} />
          <Rules app={app} rules={draft.rules} onChange={(rules) => change({ rules })} />
          {app.is_inline && (
            <SafeguardFields
              mode={draft.mode}
              safeguards={draft.safeguards}
              onChange={(safeguards) => change({ safeguards })}
            />
          )}
        </chakra.fieldset>
        {draft.rules.some(({ actions }) => actions.some(({ type }) => type === 'notify')) && (
          <RelayNotice what="Notices" />
        )}
        {!isPreviewing && <ErrorNotice error={save.error} />}
        {mayChange ? (
          <HStack justify="end">
            <Button onClick={() => form.current?.form?.reportValidity() && setPreviewing(true)}>
              <Eye /> Preview on recent {app.has_mail ? 'mail' : 'items'}
            </Button>
            <PrimaryButton type="submit" loading={save.isPending}>
              {startsProtecting ? 'Review and protect' : 'Save'}
            </PrimaryButton>
          </HStack>
        ) : (
          <Notice>Your role cannot change a policy.</Notice>
        )}
      </Form>
      {isPreviewing && (
        <PreviewDialog
          app={app}
          draft={draft}
          replaces={id}
          state={save}
          onSave={saveAndLeave}
          onClose={() => setPreviewing(false)}
        />
      )}
    </>
  );
}

export default function PolicyPage() {
  const { app: appId, id } = useParams();
  const tenant = useTenant();
  const query = usePolicies();
  const app = query.data?.find(({ app_id }) => app_id === appId);
  const stored = app?.policies.find((policy) => policy.id === id);
  if (query.data && (!app || (id !== 'new' && !stored))) return <NotFound>There is no such policy.</NotFound>;
  const title = stored?.name ?? 'New policy';
  return (
    <Page title={title} narrow>
      <BackLink to={tenant.path('policies')}>Policies</BackLink>
      <PageHeader
        title={title}
        description={app && `For ${app.has_mail ? 'mail through' : 'files and messages in'} ${app.label}`}
      />
      <QueryBoundary query={query} lines={10}>
        {() => app && <Editor key={id} app={app} stored={stored} />}
      </QueryBoundary>
    </Page>
  );
}
