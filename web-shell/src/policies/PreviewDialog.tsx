import {
  Box,
  CheckboxField,
  DataTable,
  EmptyState,
  Flex,
  formatCount,
  FormDialog,
  Notice,
  QueryBoundary,
  Select,
  Surface,
  Text,
  Untrusted,
  VerdictBadge,
  type Column,
} from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Subject } from '../email/Subject';
import { RowLink } from '../lib/AppLink';
import { summariseSafeguards } from '../safeguards/words';
import { useTenant, useTenantQuery } from '../tenant/context';
import { TreatmentBadge } from './badges';
import { treatmentIn, treatmentsOf, type AppPolicies, type Draft } from './policy';

const PERIODS = [1, 7, 30, 90].map((days) => ({ value: String(days), label: `The last ${formatCount(days, 'day')}` }));

const wordsOf = ({ has_mail, label }: AppPolicies) =>
  has_mail
    ? {
        what: `Each recipient’s copy that came through ${label}`,
        none: 'No mail in that time falls under it.',
        allLeft: 'It would have delivered all of it.',
        partial: 'There is too much mail to examine it all. This covers 2,000 emails, flagged ones first.',
        past: (count: number) => `${formatCount(count, 'copy', 'copies')} still in mailboxes`,
        pastHelp: 'Otherwise the policy acts only on mail that arrives from now on. A quarantine can be undone.',
      }
    : {
        what: `Each item read from ${label} in that time`,
        none: 'Nothing in that time falls under it.',
        allLeft: 'It would have left all of it alone.',
        partial: 'There is too much to examine it all. This covers 2,000 items, flagged and exposed ones first.',
        past: (count: number) => formatCount(count, 'existing item'),
        pastHelp:
          'Otherwise the policy acts only on what is added, changed or shared from now on. Removed access cannot be given back here.',
      };

function Examples({ app, preview }: { app: AppPolicies; preview: Schemas['PolicyPreview'] }) {
  const tenant = useTenant();
  const columns: Column<Schemas['PreviewedCopy']>[] = [
    {
      id: 'email',
      header: app.has_mail ? 'Email' : 'Item',
      cell: (copy) => (
        <>
          <RowLink to={tenant.entityPath(copy.entity_type, copy.entity_id)} target="_blank">
            <Subject truncate>{copy.subject}</Subject>
          </RowLink>
          <Untrusted truncate fontSize="xs" color="fg.muted">
            {[copy.from, copy.mailbox].filter(Boolean).join(copy.copy_id ? ' to ' : ' in ')}
          </Untrusted>
        </>
      ),
    },
    { id: 'verdict', header: 'Verdict', width: '7.5rem', cell: (copy) => <VerdictBadge verdict={copy.verdict} /> },
    {
      id: 'rules',
      header: 'Rules',
      width: '24%',
      cell: (copy) => <Untrusted truncate>{copy.rules.join(', ')}</Untrusted>,
    },
    {
      id: 'action',
      header: 'Action',
      width: app.has_items ? '11rem' : '8.5rem',
      cell: (copy) => <TreatmentBadge treatment={copy.action} />,
    },
  ];
  const words = wordsOf(app);
  return (
    <Surface maxH="72" overflowY="auto">
      <DataTable
        label="What the policy would have done"
        columns={columns}
        rows={preview.examples}
        rowKey={(copy) => copy.copy_id ?? copy.entity_id}
        empty={<EmptyState title={Object.keys(preview.counts).length > 0 ? words.allLeft : words.none} />}
      />
    </Surface>
  );
}

interface PreviewDialogProps {
  app: AppPolicies;
  draft: Draft;
  /** The stored policy that the draft replaces. */
  replaces?: string;
  state: { isPending: boolean; error: Error | null };
  /** With the days of past mail to act on, if the admin asks for that. */
  onSave: (pastDays?: number) => void;
  onClose: () => void;
}

export function PreviewDialog({ app, draft, replaces, state, onSave, onClose }: PreviewDialogProps) {
  const [days, setDays] = useState(7);
  const mayQuarantine = useTenant().can('entities.quarantine');
  const body = { policy: draft, replaces, days };
  const query = useTenantQuery(
    ['policy preview', body],
    (api) => unwrap(api.POST('/api/v1/protection/preview', { body })),
    { staleTime: 0, enabled: !state.isPending },
  );
  const words = wordsOf(app);
  const safeguards = summariseSafeguards(draft.safeguards);
  const isProtect = draft.mode === 'protect';
  return (
    <FormDialog
      wide
      title={`What “${draft.name}” would have done`}
      submitLabel={isProtect ? 'Save and protect' : 'Save and monitor'}
      state={state}
      onSubmit={(value) => onSave(value('past') ? days : undefined)}
      onClose={onClose}
    >
      <Flex gap="3" align="center" justify="space-between" wrap="wrap">
        <Text color="fg.muted">{words.what}, had this been in protect mode.</Text>
        <Select
          width="44"
          aria-label="Period"
          options={PERIODS}
          value={days}
          onChange={({ target }) => setDays(Number(target.value))}
        />
      </Flex>
      <QueryBoundary query={query} lines={5}>
        {(preview) => (
          <>
            <Flex as="dl" gap="2" wrap="wrap">
              {treatmentsOf(app).map((treatment) => {
                const { done } = treatmentIn(app, treatment);
                return (
                  <Surface key={treatment} flex="1" minW="28" px="3" py="2" display="grid" alignContent="space-between">
                    <Box as="dt" color="fg.muted">
                      {done}
                    </Box>
                    <Box as="dd" aria-label={done} fontSize="xl" fontWeight="semibold">
                      {(preview.counts[treatment] ?? 0).toLocaleString('en-US')}
                    </Box>
                  </Surface>
                );
              })}
            </Flex>
            {preview.is_partial && <Notice>{words.partial}</Notice>}
            <Examples app={app} preview={preview} />
            {safeguards && <Text color="fg.muted">{safeguards}. They are not previewed, and alter only new mail.</Text>}
            {isProtect && mayQuarantine && preview.applicable > 0 && (
              <CheckboxField
                name="past"
                label={`Also act on ${words.past(preview.applicable)}`}
                help={words.pastHelp}
              />
            )}
          </>
        )}
      </QueryBoundary>
    </FormDialog>
  );
}
