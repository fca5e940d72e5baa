import { chakra, CopyField, FormField, Select, Stack, Text, TextField } from '@postern/ui';
import { useState, type ReactNode } from 'react';
import type { Field, Schemas } from '../api/types';
import { useSession } from '../auth/session';
import { FieldInput } from './FieldInput';
import { backfillOptions, DEFAULT_BACKFILL_DAYS, isAdvanced, type FormShape } from './form';

type Way = Schemas['Authentication'];

function WayChoice({ ways, way, onChange }: { ways: Way[]; way: Way; onChange: (id: string) => void }) {
  if (ways.length === 1) {
    return (
      <>
        <input type="hidden" name="credential" value={way.id} />
        {way.help && (
          <Text color="fg.muted">
            <Text as="span" color="fg" fontWeight="medium">
              {way.label}.
            </Text>{' '}
            {way.help}
          </Text>
        )}
      </>
    );
  }
  return (
    <FormField label="Authentication" help={way.help}>
      <Select
        name="credential"
        size="sm"
        value={way.id}
        onChange={(event) => onChange(event.target.value)}
        options={ways.map(({ id, label }) => ({ value: id, label }))}
      />
    </FormField>
  );
}

/** Closed for an operator and hidden from others, but always submitted, so that stored values are kept. */
function Advanced({ children }: { children: ReactNode }) {
  return (
    <chakra.details
      hidden={!useSession().account.is_operator}
      // A browser cannot point at a bad value that is out of sight.
      onInvalidCapture={({ currentTarget }) => (currentTarget.open = true)}
    >
      <chakra.summary color="fg.muted" cursor="pointer">
        Operator settings
      </chakra.summary>
      <Stack gap="4" pt="3">
        {children}
      </Stack>
    </chakra.details>
  );
}

/** The form that a manifest describes, with what is optional last. `readForm` reads it. */
export function ConnectionFields({ preview, isConnector, existing }: FormShape) {
  const backfill = existing?.backfill_days ?? DEFAULT_BACKFILL_DAYS;
  const ways = preview.authentication_fields;
  const [chosen, setChosen] = useState(existing?.credential);
  const way = ways.find(({ id }) => id === chosen) ?? ways[0];
  const settings = (isWanted: (field: Field) => boolean) =>
    preview.configuration
      .filter(isWanted)
      .map((field) => <FieldInput key={field.id} field={field} existing={existing} />);
  const credentials = (isWanted: (field: Field) => boolean) =>
    way?.fields
      .filter(isWanted)
      .map((field) => (
        <FieldInput
          key={`${way.id} ${field.id}`}
          field={field}
          existing={existing?.credential === way.id ? existing : undefined}
        />
      )) ?? [];
  const advanced = [...settings(isAdvanced), ...credentials(isAdvanced)];
  return (
    <Stack gap="4">
      {settings((field) => !isAdvanced(field) && !field.optional)}
      {way && <WayChoice ways={ways} way={way} onChange={setChosen} />}
      {credentials((field) => !isAdvanced(field))}
      {way?.needs_browser && (
        <Stack gap="1.5">
          <Text color="fg.muted">
            Register this redirect address with the provider. You go there next, to authorise access.
          </Text>
          <CopyField label="redirect address" value={preview.oauth_redirect_uri} />
        </Stack>
      )}
      {isConnector && (
        <FormField label="Backfill" help="How far back to read. New items are scanned first.">
          <Select name="backfill" size="sm" options={backfillOptions(backfill)} defaultValue={backfill} />
        </FormField>
      )}
      {settings((field) => !isAdvanced(field) && !!field.optional)}
      {isConnector && (
        <TextField label="Connection name (optional)" name="label" defaultValue={existing?.label} autoComplete="off" />
      )}
      {advanced.length > 0 && <Advanced>{advanced}</Advanced>}
    </Stack>
  );
}
