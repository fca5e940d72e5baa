import { Badge, Box, FieldItem, FieldList, Flex, formatValue, Notice, Stack, Text, Time, Untrusted } from '@postern/ui';
import type { App, Connection, Field } from '../api/types';
import { useTenant } from '../tenant/context';
import { describeActions } from './abilities';
import { ConnectionActions } from './ConnectionActions';
import { describeBackfill, isAdvanced } from './form';
import { HealthBadge } from './HealthBadge';
import { Progress, Streams } from './Streams';

const ADVICE: Record<Connection['health'], string> = {
  ok: '',
  failing: 'The last attempt failed. It is not stopped, and keeps trying.',
  needs_authorization: 'It is stopped until an administrator authorises it with the provider.',
  needs_person: 'It is stopped until an administrator mends and tests it.',
};

function shownValue({ id, kind, choices }: Field, { values, secrets_set }: Connection) {
  if (kind === 'secret') return secrets_set.includes(id) ? 'Set' : '';
  if (kind === 'certificate') return values[id] ? 'Set' : '';
  return choices?.find(({ value }) => value === values[id])?.label ?? formatValue(values[id]);
}

export function ConnectionCard({ app, connection }: { app: App; connection: Connection }) {
  const canManage = useTenant().can('apps.manage');
  const { label, health, error, summary, last_sync_at } = connection;
  const isEnabled = app.state === 'enabled';
  const way = app.authentication_fields.find(({ id }) => id === connection.credential);
  const settings = [...app.configuration, ...(way?.fields ?? [])]
    .filter((field) => !isAdvanced(field) || (connection.values[field.id] ?? field.default) !== field.default)
    .map((field) => ({ field, text: shownValue(field, connection) }))
    .filter(({ text }) => text);
  return (
    <Box as="article" aria-label={label} _notFirst={{ borderTopWidth: '1px' }}>
      <Stack p="4" gap="3">
        <Flex gap="3" justify="space-between" align="start">
          <Box minW="0">
            <Text as="h3" fontWeight="medium">
              <Untrusted>{label}</Untrusted>
            </Text>
            <Untrusted dir="ltr" color="fg.muted">
              {summary}
            </Untrusted>
          </Box>
          {isEnabled ? <HealthBadge health={health} /> : <Badge>Paused</Badge>}
        </Flex>
        {isEnabled && health !== 'ok' && (
          <Notice tone={health === 'failing' ? 'warning' : 'error'}>
            {error && (
              <Untrusted display="block" dir="ltr">
                {error}
              </Untrusted>
            )}
            {ADVICE[health]}
          </Notice>
        )}
        {connection.warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            <Untrusted dir="ltr">{warning}</Untrusted>
          </Notice>
        ))}
        <FieldList labelWidth="10rem">
          {app.type === 'connector' && (
            <>
              <FieldItem label="Last sync">
                {last_sync_at ? <Time value={last_sync_at} relative /> : 'Not yet'}
              </FieldItem>
              <FieldItem label="Synced">
                <Progress {...connection} />
                {isEnabled &&
                  health === 'ok' &&
                  connection.remaining_items === 0 &&
                  (connection.is_caught_up ? ', up to date' : ' so far, still reading')}
              </FieldItem>
              <FieldItem label="Backfill">{describeBackfill(connection.backfill_days)}</FieldItem>
              <FieldItem label="Actions">{describeActions(connection.actions)}</FieldItem>
            </>
          )}
          {way && <FieldItem label="Authentication">{way.label}</FieldItem>}
          {settings.map(({ field, text }) => (
            <FieldItem key={field.id} label={field.label}>
              <Untrusted>{text}</Untrusted>
            </FieldItem>
          ))}
        </FieldList>
        {canManage && <ConnectionActions app={app} connection={connection} />}
      </Stack>
      <Streams connection={connection} />
    </Box>
  );
}
