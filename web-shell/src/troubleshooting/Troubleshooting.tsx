import {
  Box,
  Button,
  CopyButton,
  DataTable,
  FieldItem,
  FieldList,
  QueryBoundary,
  Section,
  Text,
  Untrusted,
} from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Fold } from '../lib/Fold';
import { Links } from '../scan/Links';
import { useTenantConfig } from '../tenant/config';
import { useTenant, useTenantQuery } from '../tenant/context';
import { DECISION_COLUMNS, JOB_COLUMNS, RESULT_COLUMNS } from './columns';

/** The profile's tab, while the tenant's flag is on. The route is kept until that is known. */
export function useTroubleshootingTab() {
  const { data } = useTenantConfig(useTenant().name);
  const isOff = data?.flags.features?.troubleshooting_debug === false;
  return isOff ? [] : [{ path: 'troubleshooting', label: 'Troubleshooting' }];
}

const byPlace = (_: unknown, index: number) => String(index);
const none = (text: string) => (
  <Text px="4" py="3" color="fg.muted">
    {text}
  </Text>
);

/** Reading links is audited, so it waits to be asked for. */
function DebugLinks({ id }: { id: string }) {
  const [isShown, setShown] = useState(false);
  if (isShown) return <Links entityId={id} />;
  return (
    <Button alignSelf="start" onClick={() => setShown(true)}>
      Show the links that the engines saw
    </Button>
  );
}

function Report({ report }: { report: Schemas['Troubleshooting'] }) {
  const { results, silent_tools, decisions, jobs } = report;
  const firstResult = Math.min(...results.map(({ created_at }) => Date.parse(created_at)));
  return (
    <>
      <Section
        title="Record"
        actions={<CopyButton label="all of this as JSON" value={JSON.stringify(report, null, 2)} />}
      >
        <FieldList labelWidth="8rem">
          <FieldItem label="Id">
            <Untrusted mono>{report.entity_id}</Untrusted>
          </FieldItem>
          <FieldItem label="Id at its source">
            {report.provider_id && <Untrusted mono>{report.provider_id}</Untrusted>}
          </FieldItem>
          <FieldItem label="Received">{report.received_at}</FieldItem>
          <FieldItem label="Stored">{report.stored_at}</FieldItem>
          <FieldItem label="First result">
            {results.length > 0 && `${(firstResult - Date.parse(report.stored_at)).toLocaleString()} ms later`}
          </FieldItem>
        </FieldList>
      </Section>
      <Section title="Engines" description="Every stored result. A time includes any wait for a free worker." flush>
        <DataTable
          label="Results"
          columns={RESULT_COLUMNS}
          rows={results}
          rowKey={byPlace}
          minWidth="56rem"
          empty={none('No scan has finished yet.')}
        />
        {silent_tools.length > 0 && (
          <Fold summary={`Enabled, but without a result: ${silent_tools.length}`}>
            <Box px="4" pb="3">
              <FieldList labelWidth="14rem">
                {silent_tools.map(({ tool, label, why }) => (
                  <FieldItem key={tool} label={<Untrusted>{label}</Untrusted>}>
                    {why}
                  </FieldItem>
                ))}
              </FieldList>
            </Box>
          </Fold>
        )}
      </Section>
      <Section title="Policy" flush>
        <DataTable
          label="Decisions"
          columns={DECISION_COLUMNS}
          rows={decisions}
          rowKey={byPlace}
          empty={none('No policy applies to an uploaded file.')}
        />
      </Section>
      <Section title="Unfinished jobs" flush>
        <DataTable
          label="Jobs"
          columns={JOB_COLUMNS}
          rows={jobs}
          rowKey={({ id }) => id}
          empty={none('No job is waiting, and none was given up.')}
        />
      </Section>
    </>
  );
}

export function Troubleshooting({ id }: { id: string }) {
  const mayRead = useTenant().can('content.read');
  const query = useTenantQuery(
    ['troubleshooting', id],
    (api) => unwrap(api.GET('/api/v1/troubleshooting', { params: { query: { entity_id: id } } })),
    { staleTime: 0, pollWhile: ({ jobs, results }) => results.length === 0 || jobs.some(({ run_at }) => run_at) },
  );
  return (
    <QueryBoundary query={query} lines={8}>
      {(report) => (
        <>
          <Report report={report} />
          {mayRead && <DebugLinks id={id} />}
        </>
      )}
    </QueryBoundary>
  );
}
