import { Button, CheckboxField, FormDialog, Notice, Stack, Text, Time, Untrusted, type FormValues } from '@postern/ui';
import { Play, Radio } from 'lucide-react';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { DialogButton } from '../lib/DialogButton';
import { useActions } from '../tasks/task';
import { useTenant, useTenantMutation, useTenantQuery } from '../tenant/context';
import { ParamFields, readParams } from './ParamFields';

type State = Schemas['RunningState'];

function RunningDialog({ id, state, onClose }: { id: string; state: State; onClose: () => void }) {
  const params = { path: { id } };
  const offered = useActions().data?.filter((action) => state.offered_actions.includes(action.id)) ?? [];
  const [ticked, setTicked] = useState(state.report_actions.map(({ action_id }) => action_id));
  const start = useTenantMutation((api, value: FormValues) => {
    const chosen = offered.filter((action) => ticked.includes(action.id));
    const report_actions = chosen.map((action) => ({ action_id: action.id, data: readParams(action, value) }));
    return unwrap(api.PUT('/api/v1/query/{id}/running', { params, body: { report_actions } }));
  }, onClose);
  const stop = useTenantMutation((api) => unwrap(api.DELETE('/api/v1/query/{id}/running', { params })), onClose);
  const { started } = state;
  return (
    <FormDialog
      title="Act on new matches"
      submitLabel={state.is_running ? 'Save' : 'Start'}
      state={{ isPending: start.isPending, error: start.error ?? stop.error }}
      onSubmit={(value) => start.mutate(value)}
      onClose={onClose}
    >
      <Text color="fg.muted">
        Each new match of the saved query gets these actions once, with your rights. What is here already is left alone.
      </Text>
      {started?.error && <Notice tone="warning">It stopped by itself. {started.error}</Notice>}
      {state.is_running && started && (
        <Notice
          tone="success"
          action={
            <Button size="2xs" loading={stop.isPending} onClick={() => stop.mutate()}>
              Stop
            </Button>
          }
        >
          Running since <Time value={started.since} /> for <Untrusted>{started.owner.name}</Untrusted>.
        </Notice>
      )}
      {offered.map((action) => (
        <Stack key={action.id} gap="2">
          <CheckboxField
            name={action.id}
            label={action.label}
            defaultChecked={ticked.includes(action.id)}
            onChange={({ target }) =>
              setTicked(target.checked ? [...ticked, action.id] : ticked.filter((other) => other !== action.id))
            }
          />
          {ticked.includes(action.id) && action.params.length > 0 && (
            <Stack ps="6.5">
              <ParamFields
                action={action}
                stored={state.report_actions.find(({ action_id }) => action_id === action.id)?.data}
              />
            </Stack>
          )}
        </Stack>
      ))}
    </FormDialog>
  );
}

export function RunningActionsButton({ queryId: id, obstacle }: { queryId: string; obstacle?: string }) {
  const { data } = useTenantQuery(['running', id], (api) =>
    unwrap(api.GET('/api/v1/query/{id}/running', { params: { path: { id } } })),
  );
  if (!useTenant().can('queries.manage') || !data?.offered_actions.length) return null;
  return (
    <DialogButton
      disabled={!!obstacle}
      title={obstacle}
      dialog={(close) => <RunningDialog id={id} state={data} onClose={close} />}
    >
      {data.is_running ? <Radio /> : <Play />} {data.is_running ? 'Acting on new matches' : 'Act on new matches'}
    </DialogButton>
  );
}
