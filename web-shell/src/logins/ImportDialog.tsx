import {
  Box,
  DataTable,
  ErrorNotice,
  formatCount,
  FormDialog,
  FormField,
  Loading,
  Notice,
  Select,
  Untrusted,
  type Column,
} from '@postern/ui';
import { useState } from 'react';
import { flushSync } from 'react-dom';
import { unwrap, type Api } from '../api/client';
import type { Schemas } from '../api/types';
import { FileInput } from '../lib/FileInput';
import { useSettled } from '../lib/useSettled';
import { useTenantMutation, useTenantQuery } from '../tenant/context';
import { ReadingFields, type Reading } from './ReadingFields';

type Report = Schemas['ImportedLogins'];

const BAD_COLUMNS: Column<Schemas['BadRecord']>[] = [
  { id: 'place', header: 'Where', width: '7rem', cell: (row) => row.place },
  { id: 'reason', header: 'What is wrong', cell: (row) => <Untrusted dir="ltr">{row.reason}</Untrusted> },
];

function send(api: Api, file: File | undefined, app: string, { columns, ...rest }: Reading, preview: boolean) {
  return unwrap(
    api.POST('/api/v1/logins/import', {
      params: { query: { ...rest, app, preview, columns: columns && JSON.stringify(columns) } },
      headers: { 'Content-Type': 'application/octet-stream' },
      body: '',
      bodySerializer: () => file,
    }),
  );
}

function Summary({ report, isStored }: { report: Report; isStored?: boolean }) {
  if (report.refusal) {
    return (
      <Notice tone="warning">
        <Untrusted dir="ltr">{report.refusal.detail}</Untrusted>
      </Notice>
    );
  }
  const sentences = [
    `${report.successful.toLocaleString('en-US')} successful and ${formatCount(report.failed, 'failed login')}.`,
    report.forwardings > 0 && `${formatCount(report.forwardings, 'forwarding')}.`,
    report.unlocated > 0 && `${formatCount(report.unlocated, 'login')} without a location.`,
    report.other_records > 0 && `${formatCount(report.other_records, 'other record')} passed over.`,
    report.bad_count > 0 && `${formatCount(report.bad_count, 'bad record')} left out.`,
    isStored &&
      `${report.added.toLocaleString('en-US')} added, ${report.duplicates.toLocaleString('en-US')} already there.`,
  ];
  return (
    <>
      <Notice tone={report.bad_count > 0 ? 'warning' : isStored ? 'success' : 'info'}>
        {sentences.filter(Boolean).join(' ')}
      </Notice>
      {report.bad_count > 0 && (
        <Box maxH="48" overflowY="auto" borderWidth="1px" rounded="l2">
          <DataTable
            label="Bad records"
            columns={BAD_COLUMNS}
            rows={report.bad_records}
            rowKey={(_, at) => `${at}`}
            minWidth="0"
          />
        </Box>
      )}
    </>
  );
}

export function ImportDialog({ apps, onClose }: { apps: Schemas['LoginSource'][]; onClose: () => void }) {
  const [app, setApp] = useState('');
  const [chosen, setChosen] = useState<{ file: File; at: number }>();
  const [reading, setReading] = useState<Reading>({});
  const settled = useSettled(reading);
  const isReady = !!chosen && !!app;
  const preview = useTenantQuery(
    ['login preview', chosen?.at, app, settled],
    (api) => send(api, chosen?.file, app, settled, true),
    { enabled: isReady, keepPrevious: true, staleTime: Infinity },
  );
  const store = useTenantMutation(async (api) => {
    if (!app) throw new Error('Choose the service that the export is from.');
    const stored = await send(api, chosen?.file, app, reading, false);
    // Or the refresh that follows would send the file once more.
    flushSync(() => setChosen(undefined));
    return stored;
  });
  const options = apps.map(({ app_id, label }) => ({
    value: app_id,
    label: app_id === 'import' ? 'Another service' : label,
  }));
  function choose(file: File | undefined) {
    setChosen(file && { file, at: Date.now() });
    setReading({});
    store.reset();
  }
  const report = isReady ? preview.data : undefined;
  return (
    <FormDialog
      title="Import sign-ins"
      submitLabel="Import"
      wide={!!report?.headings.length}
      state={store}
      outcome={store.data && <Summary report={store.data} isStored />}
      onSubmit={() => store.mutate()}
      onClose={onClose}
    >
      <FormField label="Service" help="Its app need not be connected.">
        <Select
          size="sm"
          options={[{ value: '', label: 'Choose where the export is from' }, ...options]}
          value={app}
          onChange={({ target }) => setApp(target.value)}
        />
      </FormField>
      <FormField label="Export" help="The service’s own CSV or JSON, or any CSV with a row for each login.">
        <FileInput
          accept=".csv,.tsv,.txt,.json,.jsonl,.ndjson"
          required
          onChange={({ target }) => choose(target.files?.[0])}
        />
      </FormField>
      <ErrorNotice error={preview.error} />
      {preview.isLoading && <Loading lines={2} />}
      {report && <ReadingFields key={chosen?.at} report={report} reading={reading} onChange={setReading} />}
      {report && <Summary report={report} />}
    </FormDialog>
  );
}
