import {
  FieldItem,
  FieldList,
  FormDialog,
  FormField,
  HStack,
  Section,
  Stack,
  Text,
  Textarea,
  TextField,
  type FormValues,
} from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { ConfirmButton } from '../lib/ConfirmButton';
import { Copyable } from '../lib/Copyable';
import { DialogButton } from '../lib/DialogButton';
import { useTenant, useTenantMutation } from '../tenant/context';

type Gateway = Schemas['GatewayInfo'];

function KeyDialog({ gateway, onClose }: { gateway: Gateway; onClose: () => void }) {
  const save = useTenantMutation((api, value: FormValues) => {
    const body = { domain: value('domain'), selector: value('selector'), private_key: value('private_key') };
    return unwrap(api.PUT('/api/v1/gateway/arc', { body }));
  }, onClose);
  return (
    <FormDialog
      title="Seal altered mail with ARC"
      submitLabel="Save the key"
      state={save}
      onSubmit={(value) => save.mutate(value)}
      onClose={onClose}
    >
      <TextField
        label="Domain"
        name="domain"
        required
        help="One in whose DNS you can publish a record."
        defaultValue={gateway.domains[0]?.name}
      />
      <TextField label="Selector" name="selector" required help="A new name for each key, such as arc1." />
      <FormField
        label="Private key"
        help={
          <>
            RSA in PEM, as from <code>openssl genrsa 2048</code>. It is never shown again.
          </>
        }
      >
        <Textarea name="private_key" rows={5} required spellCheck={false} autoComplete="off" fontFamily="mono" />
      </FormField>
    </FormDialog>
  );
}

export function Arc({ gateway }: { gateway: Gateway }) {
  const canManage = useTenant().can('policies.manage');
  const record = gateway.arc_record;
  return (
    <Section title="ARC">
      <Stack gap="3">
        <Text color="fg.muted">
          Altering mail breaks its DKIM signature. An ARC seal tells the next server how the sender’s checks came out
          before that.
        </Text>
        {record ? (
          <>
            <Text>Publish this TXT record, and have the next server trust that domain’s seals.</Text>
            <FieldList labelWidth="3rem">
              <FieldItem label="Name">
                <Copyable label="record’s name" value={record.name} />
              </FieldItem>
              <FieldItem label="Text">
                <Copyable label="record’s text" value={record.value} />
              </FieldItem>
            </FieldList>
          </>
        ) : (
          <Text>There is no key, so nothing is sealed.</Text>
        )}
        {canManage && (
          <HStack>
            <DialogButton dialog={(close) => <KeyDialog gateway={gateway} onClose={close} />}>
              {record ? 'Replace the key' : 'Add a key'}
            </DialogButton>
            {record && (
              <ConfirmButton
                verb="Remove"
                target="the ARC key"
                action={(api) => unwrap(api.DELETE('/api/v1/gateway/arc'))}
              >
                Altered mail then goes without a seal, and the next server may take it for forged.
              </ConfirmButton>
            )}
          </HStack>
        )}
      </Stack>
    </Section>
  );
}
