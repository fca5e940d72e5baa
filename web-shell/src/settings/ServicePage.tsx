import {
  CheckboxField,
  FieldItem,
  FieldList,
  Form,
  formatCount,
  Grid,
  PageHeader,
  QueryBoundary,
  Section,
  Stack,
  TextField,
  type FormValues,
} from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { splitList } from '../lib/splitList';
import { useTenant, useTenantMutation } from '../tenant/context';
import { useDeploymentConfig } from '../tenant/deployment';
import { SaveChanges } from './SaveChanges';

function Plan({ config }: { config: Schemas['DeploymentConfig'] }) {
  const { pocExpiresInDays: days, graymail_config: graymail } = config;
  const trial = days ? `Trial, with ${formatCount(days, 'day')} left` : 'Trial, which has ended';
  return (
    <Section title="Plan" description="The portal’s operator sets it.">
      <FieldList labelWidth="9rem">
        <FieldItem label="Mode">{config.deploymentMode === 'poc' ? trial : 'Production'}</FieldItem>
        <FieldItem label="MSP">{config.is_msp ? 'This tenant is one' : config.managed_by}</FieldItem>
        <FieldItem label="Managed service">
          {config.isManagedService ? 'Yes: only your provider changes policies, the gateway and apps' : 'No'}
        </FieldItem>
        <FieldItem label="Graymail header">{graymail && `${graymail.name}: ${graymail.value}`}</FieldItem>
      </FieldList>
    </Section>
  );
}

function TrainingForm({ config }: { config: Schemas['TrainingConfig'] }) {
  const disabled = !useTenant().can('policies.manage');
  const save = useTenantMutation((api, value: FormValues) => {
    const header = { name: value('header').trim(), value: value('value').trim() };
    const body = {
      is_active: value('is_active') !== '',
      networks: splitList(value('networks')),
      signing_domains: splitList(value('domains')),
      header: header.name || header.value ? header : null,
    };
    return unwrap(api.PUT('/api/v1/deployment_config/training', { body }));
  });
  return (
    <Form onSubmit={(value) => save.mutate(value)} onChange={() => save.isSuccess && save.reset()}>
      <Section
        title="Phishing simulations"
        description="They are marked on their profile, so that analysts know. They are scanned and held like any mail."
      >
        <Stack gap="4">
          <CheckboxField
            name="is_active"
            label="We run simulations"
            defaultChecked={config.is_active}
            disabled={disabled}
          />
          <Grid templateColumns={{ md: '1fr 1fr' }} gap="4">
            <TextField
              label="Sent from these networks"
              name="networks"
              placeholder="203.0.113.0/24"
              defaultValue={config.networks?.join(', ')}
              disabled={disabled}
            />
            <TextField
              label="Or signed (DKIM) by these domains"
              name="domains"
              placeholder="drills.example"
              defaultValue={config.signing_domains?.join(', ')}
              disabled={disabled}
            />
            <TextField
              label="And with this header (optional)"
              name="header"
              placeholder="X-Simulation"
              help="A header alone proves nothing, as anyone can write it."
              defaultValue={config.header?.name}
              disabled={disabled}
            />
            <TextField
              label="The header’s value"
              name="value"
              defaultValue={config.header?.value}
              disabled={disabled}
            />
          </Grid>
        </Stack>
      </Section>
      {!disabled && <SaveChanges save={save} />}
    </Form>
  );
}

export default function ServicePage() {
  return (
    <Page title="Plan and training" narrow>
      <PageHeader title="Plan and training" />
      <QueryBoundary query={useDeploymentConfig()} lines={6}>
        {(config) => (
          <>
            <Plan config={config} />
            <TrainingForm config={config.training_config} />
          </>
        )}
      </QueryBoundary>
    </Page>
  );
}
