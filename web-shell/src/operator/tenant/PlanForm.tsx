import { CheckboxField, Form, FormField, QueryBoundary, Section, Select, Stack, TextField } from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../../api/client';
import type { Schemas } from '../../api/types';
import { SaveChanges } from '../../settings/SaveChanges';
import { useTenant } from '../../tenant/context';
import { useOperatorChange, useTenants } from '../useTenants';

type Plan = Schemas['TenantPlan'];

const MODES = [
  { value: 'production', label: 'Production' },
  { value: 'poc', label: 'Trial (proof of concept)' },
];

function MspField({ value, onChange }: { value: string; onChange: (name: string) => void }) {
  const own = useTenant().name;
  return (
    <QueryBoundary query={useTenants()} lines={1}>
      {({ tenants }) => {
        const msps = tenants.filter(({ name, plan }) => plan.is_msp && name !== own);
        const options = [{ value: '', label: 'No MSP' }, ...msps.map(({ name }) => ({ value: name, label: name }))];
        return (
          <FormField
            label="Managed by"
            help="That MSP’s block list applies here, and it can grant its technicians access. A change ends their access."
          >
            <Select
              size="sm"
              width="18rem"
              options={options}
              value={value}
              onChange={({ target }) => onChange(target.value)}
            />
          </FormField>
        );
      }}
    </QueryBoundary>
  );
}

export function PlanForm({ plan }: { plan: Plan }) {
  const { api } = useTenant();
  const [isTrial, setIsTrial] = useState(plan.deploymentMode === 'poc');
  const [isMsp, setIsMsp] = useState(plan.is_msp);
  const [msp, setMsp] = useState(plan.managed_by ?? '');
  const save = useOperatorChange((body: Plan) => unwrap(api.PUT('/api/v1/deployment_config', { body })));
  return (
    <Form
      onChange={() => save.isSuccess && save.reset()}
      onSubmit={(value) =>
        save.mutate({
          deploymentMode: isTrial ? 'poc' : 'production',
          pocExpiresInDays: isTrial ? Number(value('days')) : null,
          is_msp: isMsp,
          managed_by: isMsp ? null : msp || null,
          isManagedService: value('managed_service') !== '',
        })
      }
    >
      <Section
        title="Trial"
        description="Its admins are warned 30, 7 and 1 days before the end. The end stops nothing."
      >
        <Stack gap="4">
          <FormField label="Mode">
            <Select
              size="sm"
              width="18rem"
              options={MODES}
              defaultValue={plan.deploymentMode}
              onChange={({ target }) => setIsTrial(target.value === 'poc')}
            />
          </FormField>
          {isTrial && (
            <TextField
              label="Days left"
              name="days"
              type="number"
              min={0}
              max={3650}
              w="7rem"
              defaultValue={plan.pocExpiresInDays ?? 30}
              required
            />
          )}
        </Stack>
      </Section>
      <Section title="Management">
        <Stack gap="4">
          <CheckboxField
            name="is_msp"
            label="This tenant is an MSP"
            help="It gets one events queue and one block list over the tenants that you assign to it."
            defaultChecked={plan.is_msp}
            onChange={({ target }) => setIsMsp(target.checked)}
          />
          {!isMsp && <MspField value={msp} onChange={setMsp} />}
          <CheckboxField
            name="managed_service"
            label="Managed service"
            help="Only operators and technicians can change its policies, gateway and apps. Its own admins can read them."
            defaultChecked={plan.isManagedService}
          />
        </Stack>
      </Section>
      <SaveChanges save={save} />
    </Form>
  );
}
