import { CheckboxField, FormDialog, FormField, Grid, Select, Stack, Text, VERDICTS } from '@postern/ui';
import type { FormValues, Verdict } from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import { useTenant, useTenantMutation } from '../tenant/context';
import { isForLogins, LISTS, listsOf, ofTool, typedKinds, type Draft, type List, type Tool } from './kinds';
import { NoteFields, readNote } from './NoteFields';
import { PastMail } from './PastMail';
import { useChoices } from './useChoices';
import { ValueFields } from './ValueFields';

function VerdictField({ tool }: { tool: Tool }) {
  const verdicts = useChoices(tool).data?.verdicts ?? [];
  const options = verdicts.map((value) => ({ value, label: VERDICTS[value].label }));
  return (
    <FormField label="Verdict to give">
      <Select name="verdict" size="sm" options={[{ value: '', label: 'The engine’s default' }, ...options]} />
    </FormField>
  );
}

export function AddDialog({ tool, list, onClose }: { tool: Tool; list: List; onClose: () => void }) {
  const kinds = typedKinds(tool, list);
  const [draft, setDraft] = useState<Draft>({ exception_type: kinds[0]?.id ?? '', list });
  const kind = kinds.find(({ id }) => id === draft.exception_type);
  const save = useTenantMutation((api, value: FormValues) => {
    const body = {
      ...draft,
      ...readNote(value),
      exception_payload: { ...draft.exception_payload, verdict: (value('verdict') as Verdict | '') || undefined },
      is_exclusive: value('is_exclusive') !== '',
    };
    return unwrap(api.POST('/api/v1/tools/{tool}/exceptions', { params: ofTool(tool), body }));
  }, onClose);
  const opposite = listsOf(tool).find((other) => other === LISTS[list].opposite);
  // What was found in past mail is stored masked, so text cannot be looked for.
  const hasPreview = useTenant().can('entities.read') && kind?.value_kind !== 'text' && !isForLogins(tool);
  const change = (next: Draft) => {
    if (save.isError) save.reset();
    setDraft(next);
  };
  return (
    <FormDialog
      title={`${tool.label}: add to “${LISTS[list].label}”`}
      submitLabel="Add"
      wide={hasPreview}
      state={save}
      onSubmit={(value) => save.mutate(value)}
      onClose={onClose}
    >
      <Text color="fg.muted">
        {LISTS[list].effect} It applies to later {isForLogins(tool) ? 'logins' : 'scans and rescans'}.
      </Text>
      <Grid
        templateColumns={{ base: 'minmax(0, 1fr)', lg: hasPreview ? 'minmax(0, 5fr) minmax(0, 6fr)' : undefined }}
        gap="5"
        alignItems="start"
      >
        <Stack gap="3">
          {kinds.length > 1 && (
            <FormField label="Type">
              <Select
                size="sm"
                options={kinds.map(({ id, label }) => ({ value: id, label }))}
                value={draft.exception_type}
                onChange={({ target }) => change({ exception_type: target.value, list })}
              />
            </FormField>
          )}
          {kind && <ValueFields key={kind.id} tool={tool} kind={kind} list={list} draft={draft} onChange={change} />}
          {list === 'block-list' && <VerdictField tool={tool} />}
          <NoteFields />
          {opposite && (
            <CheckboxField
              name="is_exclusive"
              label={`Take the same value off the ${LISTS[opposite].label.toLowerCase()}`}
              help="On both lists, it is blocked."
              defaultChecked
            />
          )}
        </Stack>
        {hasPreview && <PastMail key={kind?.id} tool={tool} draft={draft} />}
      </Grid>
    </FormDialog>
  );
}
