import { Badge, humanise, Text, Untrusted, VerdictBadge, type Column } from '@postern/ui';
import type { Schemas } from '../api/types';

type Result = Schemas['TimedResult'];

function Notes({ result }: { result: Result }) {
  const { reason, exceptions, findings, engine_verdict, verdict } = result;
  const notes = [
    reason,
    engine_verdict !== verdict && `Before exceptions: ${humanise(engine_verdict)}.`,
    ...exceptions.map(({ note }) => note),
    [...new Set(findings.map(({ code }) => code))].join(', '),
  ];
  return <Untrusted fontSize="xs">{notes.filter(Boolean).join(' ')}</Untrusted>;
}

export const RESULT_COLUMNS: Column<Result>[] = [
  {
    id: 'scan',
    header: 'Scan',
    width: '5rem',
    cell: ({ scan, is_current }) => (
      <Text color={is_current ? undefined : 'fg.subtle'}>{is_current ? scan : `${scan}, old`}</Text>
    ),
  },
  {
    id: 'tool',
    header: 'Engine',
    cell: ({ tool_label, plugin_version, entity_name, part }) => (
      <>
        <Untrusted truncate>{`${tool_label} ${plugin_version}`}</Untrusted>
        <Untrusted truncate fontSize="xs" color="fg.muted">
          {[entity_name, part].filter(Boolean).join(' › ')}
        </Untrusted>
      </>
    ),
  },
  { id: 'status', header: 'Status', width: '7rem', cell: ({ status }) => humanise(status) },
  {
    id: 'raw',
    header: 'Raw result',
    width: '9rem',
    cell: (row) => <Untrusted mono>{row.raw_result ?? '–'}</Untrusted>,
  },
  { id: 'verdict', header: 'Verdict', width: '8rem', cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
  { id: 'notes', header: 'Findings and notes', cell: (result) => <Notes result={result} /> },
  {
    id: 'took',
    header: 'Took',
    width: '6rem',
    align: 'end',
    cell: ({ duration_ms }) => (duration_ms == null ? '–' : `${duration_ms.toLocaleString()} ms`),
  },
];

function describe({ mode, action, is_person_decided, is_backfill }: Schemas['PolicyOutcome']) {
  const decided = mode ? `${humanise(action ?? 'no_action')}, in ${mode} mode.` : 'No policy applied.';
  if (is_person_decided) return `${decided} A person has decided, so policies leave it alone.`;
  return is_backfill ? `${decided} It is from before its source was followed.` : decided;
}

export const DECISION_COLUMNS: Column<Schemas['PolicyOutcome']>[] = [
  { id: 'user', header: 'For', cell: ({ user }) => <Untrusted truncate>{user || '–'}</Untrusted> },
  {
    id: 'decision',
    header: 'Decision',
    cell: (outcome) => (
      <>
        {describe(outcome)} {outcome.error && <Untrusted color="fg.error">{outcome.error}</Untrusted>}
      </>
    ),
  },
  { id: 'rules', header: 'Rules that fired', cell: ({ rules }) => <Untrusted>{rules.join(', ') || '–'}</Untrusted> },
];

export const JOB_COLUMNS: Column<Schemas['UnfinishedJob']>[] = [
  { id: 'kind', header: 'Job', width: '11rem', cell: ({ kind }) => humanise(kind) },
  {
    id: 'next',
    header: 'Next attempt',
    width: '11rem',
    cell: ({ run_at }) => (run_at ? new Date(run_at).toLocaleString() : <Badge colorPalette="red">Given up</Badge>),
  },
  { id: 'attempts', header: 'Attempts', width: '6rem', cell: ({ attempts }) => attempts },
  { id: 'error', header: 'Last error', cell: ({ last_error }) => <Untrusted>{last_error ?? '–'}</Untrusted> },
];
