import { FormDialog, FormField, Select, Textarea, TextField, type FormValues } from '@postern/ui';
import { Save } from 'lucide-react';
import { useNavigate } from 'react-router';
import { unwrap } from '../../api/client';
import { DialogButton } from '../../lib/DialogButton';
import { useTenant, useTenantMutation } from '../../tenant/context';
import { SEVERITIES } from '../saved/badges';
import type { SavedQuery, Selection } from '../selection';

interface SaveProps {
  saved?: SavedQuery;
  selection: Selection;
  onSaved: () => void;
}

function SaveDialog({
  saved,
  selection,
  title,
  isCopy,
  onSaved,
  onClose,
}: SaveProps & { title: string; isCopy?: boolean; onClose: () => void }) {
  const [tenant, navigate] = [useTenant(), useNavigate()];
  const replaced = isCopy ? undefined : saved;
  const save = useTenantMutation((api, value: FormValues) => {
    const body = {
      ...selection,
      label: value('label'),
      description: value('description'),
      severity: value('severity'),
    };
    return unwrap(
      replaced
        ? api.PUT('/api/v1/query/{id}', { params: { path: { id: replaced.id } }, body })
        : api.POST('/api/v1/query', { body }),
    );
  });
  function open({ id }: SavedQuery) {
    onClose();
    if (replaced) onSaved();
    else void navigate(tenant.path(`queries/${id}`), { replace: !isCopy });
  }
  return (
    <FormDialog
      title={title}
      submitLabel="Save"
      state={save}
      onSubmit={(value) => save.mutate(value, { onSuccess: open })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        name="label"
        defaultValue={isCopy ? `${saved?.label} (copy)` : saved?.label}
        help="Everyone in this tenant who can read mail sees it."
        autoComplete="off"
        required
      />
      <FormField label="Description">
        <Textarea name="description" rows={2} defaultValue={saved?.description} />
      </FormField>
      <FormField label="Severity">
        <Select
          name="severity"
          size="sm"
          defaultValue={saved?.severity}
          options={Object.entries(SEVERITIES).map(([value, { label }]) => ({ value, label }))}
        />
      </FormField>
    </FormDialog>
  );
}

export function SaveButtons({ isChanged, ...props }: SaveProps & { isChanged: boolean }) {
  const isStored = props.saved && !isChanged;
  const label = isStored ? 'Edit details' : props.saved ? 'Save changes' : 'Save query';
  return (
    <>
      {props.saved && (
        <DialogButton dialog={(close) => <SaveDialog {...props} title="Save a copy" isCopy onClose={close} />}>
          Save a copy
        </DialogButton>
      )}
      <DialogButton primary={!isStored} dialog={(close) => <SaveDialog {...props} title={label} onClose={close} />}>
        {!isStored && <Save />}
        {label}
      </DialogButton>
    </>
  );
}
