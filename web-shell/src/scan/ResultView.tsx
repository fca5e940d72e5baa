import {
  Box,
  Findings,
  Flex,
  humanise,
  Notice,
  Stack,
  Text,
  Time,
  Untrusted,
  VerdictBadge,
  VERDICTS,
} from '@postern/ui';
import type { Schemas } from '../api/types';
import { fileName } from '../file/fileName';
import { AppLink } from '../lib/AppLink';
import { Panel } from '../panels/Panel';
import { usePanels } from '../panels/usePanels';
import { useTenant } from '../tenant/context';

type Result = Schemas['StoredResult'];

function labelOf({ verdict, is_post_delivery, is_rescan }: Result) {
  const remark = is_post_delivery ? 'Post - Delivery' : is_rescan && 'Re-evaluated';
  return remark && verdict !== 'pending' ? `${VERDICTS[verdict].label} (${remark})` : undefined;
}

function Evidence({ result: { tool, verdict, findings, entity_type, entity_id } }: { result: Result }) {
  const panel = usePanels('scan_details').find((panel) => panel.tool === tool);
  const plain = findings.length > 0 && <Findings findings={findings} />;
  // A panel draws the evidence, which is content.
  if (!useTenant().can('content.read') || !panel) return plain;
  return (
    <Panel
      panel={panel}
      entity={{ type: entity_type, id: entity_id }}
      result={{ tool, verdict, findings }}
      fallback={plain}
    />
  );
}

/** What one engine said. `about` is the entity on screen; a result for one of its attachments names that. */
export function ResultView({ result, about }: { result: Result; about: string }) {
  const tenant = useTenant();
  return (
    <Stack
      as="article"
      aria-label={result.tool_label}
      px="4"
      py="3"
      gap="3"
      _notFirst={{ borderTopWidth: '1px' }}
      css={{ '& > ul:empty': { display: 'none' } }}
    >
      <Flex gap="3" justify="space-between" align="start">
        <Box minW="0">
          <Text as="h3" fontWeight="medium">
            {result.tool_label}
            {result.entity_id !== about && (
              <>
                {' · '}
                <AppLink to={tenant.entityPath(result.entity_type, result.entity_id)}>
                  <Untrusted>{fileName(result.entity_name ?? '')}</Untrusted>
                </AppLink>
              </>
            )}
            {result.part && (
              <>
                {' › '}
                <Untrusted>{result.part}</Untrusted>
              </>
            )}
          </Text>
          <Text fontSize="xs" color="fg.subtle">
            <Time value={result.created_at} relative />
            {result.plugin_version && ` · version ${result.plugin_version}`}
            {result.engine_verdict !== result.verdict &&
              ` · ${VERDICTS[result.engine_verdict].label} before exceptions`}
          </Text>
        </Box>
        <VerdictBadge verdict={result.verdict} label={labelOf(result)} />
      </Flex>
      {result.exceptions.map(({ is_applied, note }, index) => (
        <Notice key={index} tone={is_applied ? 'info' : 'warning'}>
          <Untrusted dir="ltr">{note}</Untrusted>
        </Notice>
      ))}
      {result.status === 'finished' ? (
        <Evidence result={result} />
      ) : (
        <Notice tone={result.status === 'pending' ? 'info' : 'warning'}>
          <strong>{humanise(result.status)}.</strong>{' '}
          <Untrusted dir="ltr">{result.reason ?? 'The scan did not finish.'}</Untrusted>
        </Notice>
      )}
    </Stack>
  );
}
