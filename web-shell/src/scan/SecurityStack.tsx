import {
  Badge,
  Box,
  Button,
  EmptyState,
  ErrorNotice,
  Flex,
  formatCount,
  Notice,
  QueryBoundary,
  Section,
  Stack,
  Text,
  Untrusted,
  VerdictBadge,
} from '@postern/ui';
import { ListFilter, RefreshCw } from 'lucide-react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { QuickExceptions } from '../exceptions/QuickExceptions';
import { DialogButton } from '../lib/DialogButton';
import { useTenant, useTenantQuery } from '../tenant/context';
import type { Scan } from './useScan';

const MAX_REASONS = 5;

function ToolRow({ tool }: { tool: Schemas['ToolSummary'] }) {
  const { label, status, verdict, verdict_label, total, matches, unfinished } = tool;
  const counts = [
    total > 1 && (matches > 0 ? `${matches} of ${total} flagged` : `${total} scanned`),
    total + unfinished > 1 && unfinished > 0 && `${unfinished} unfinished`,
  ];
  return (
    <Flex
      as="li"
      px="4"
      py="1.5"
      gap="3"
      align="center"
      borderColor="border.muted"
      _notFirst={{ borderTopWidth: '1px' }}
    >
      <Text flex="1" minW="0">
        {label}
      </Text>
      <Text fontSize="xs" color="fg.muted">
        {counts.filter(Boolean).join(', ')}
      </Text>
      {status === 'suspicious' && verdict !== 'suspicious' && <Badge colorPalette="orange">Has warnings</Badge>}
      {status === 'found_no_click' && (
        <Badge colorPalette="green" title="Its links were rewritten, and no person has been let through one.">
          Found, no click
        </Badge>
      )}
      <VerdictBadge verdict={verdict} label={verdict === 'pending' ? undefined : verdict_label} />
    </Flex>
  );
}

function Unfinished({ results, scan }: { results: Schemas['StoredResult'][]; scan: Scan }) {
  const failed = results.filter((result) => result.status !== 'pending');
  if (failed.length === 0) return null;
  const retry = scan.rescan && (
    <Button size="2xs" loading={scan.isRescanning} onClick={scan.rescan}>
      Retry
    </Button>
  );
  return (
    <Box p="2" borderTopWidth="1px">
      <Notice tone="warning" action={retry}>
        <strong>{formatCount(failed.length, 'scan')} did not finish.</strong>
        <Stack as="ul" gap="0.5">
          {failed.slice(0, MAX_REASONS).map(({ tool_label, part, entity_name, reason, findings }, index) => (
            <li key={index}>
              {tool_label}
              {(part || entity_name) && (
                <>
                  , <Untrusted>{part || (entity_name ?? '')}</Untrusted>
                </>
              )}
              : <Untrusted dir="ltr">{reason ?? findings[0]?.summary ?? 'It could not be read.'}</Untrusted>
            </li>
          ))}
          {failed.length > MAX_REASONS && <li>The rest are in the scan details.</li>}
        </Stack>
      </Notice>
    </Box>
  );
}

/** One line for each tool, over the entity and everything in it. */
export function SecurityStack({ scan }: { scan: Scan }) {
  const tenant = useTenant();
  const { entityId: entity_id, rescan } = scan;
  const query = useTenantQuery(
    ['stack', entity_id],
    (api) => unwrap(api.GET('/api/v1/apps/sec_entities', { params: { query: { entity_id } } })),
    { pollWhile: ({ unfinished }) => unfinished.some(({ status }) => status === 'pending') },
  );
  return (
    <Section
      title="Security Stack"
      flush
      actions={
        <>
          {tenant.can('exceptions.manage') && (
            <DialogButton
              size="2xs"
              dialog={(close) => <QuickExceptions entityId={entity_id} onRescan={rescan} onClose={close} />}
            >
              <ListFilter /> Allow or block
            </DialogButton>
          )}
          {rescan && (
            <Button size="2xs" loading={scan.isRescanning} loadingText="Scanning" onClick={rescan}>
              <RefreshCw /> Rescan
            </Button>
          )}
        </>
      }
    >
      <ErrorNotice error={scan.rescanError} />
      <QueryBoundary query={query}>
        {({ tools, unfinished }) => (
          <>
            <ul>
              {tools.map((tool) => (
                <ToolRow key={tool.tool} tool={tool} />
              ))}
            </ul>
            {tools.length === 0 && <EmptyState title="No engine has answered yet" />}
            <Unfinished results={unfinished} scan={scan} />
          </>
        )}
      </QueryBoundary>
    </Section>
  );
}
