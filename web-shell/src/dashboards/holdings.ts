// An app's statistics as figures that lead to their rows.
import { humanise } from '@postern/ui';
import type { Schemas } from '../api/types';
import { allOf, where } from '../query/selection';
import type { Figure } from './useDashboard';

type Statistics = Schemas['AppStatistics'];

const KINDS = [
  { id: 'email', label: 'Emails', include_copies: false },
  { id: 'file', label: 'Files', condition: allOf(where('attached_to', 'is_empty')) },
  { id: 'message', label: 'Chat messages' },
  { id: 'login', label: 'Logins' },
];

/** All that it has ever brought in. */
export const holdings = (saas_id: string, statistics?: Statistics): Figure[] =>
  KINDS.map(({ id, label, ...rest }) => ({
    id,
    label,
    count: statistics?.entities[id] ?? 0,
    query: { query_entity_type: id, saas_id, ...rest },
  })).filter(({ count }) => count > 0);

export const openEvents = (saas_id: string, statistics?: Statistics): Figure => ({
  id: 'open',
  label: 'Open events',
  count: Object.values(statistics?.open_events ?? {}).reduce((total, count) => total + count, 0),
  query: { query_entity_type: 'event', saas_id, condition: allOf(where('state', 'in', 'new', 'in_progress')) },
});

export const exposures = (saas_id: string, statistics?: Statistics): Figure[] =>
  Object.entries(statistics?.file_exposures ?? {})
    .toSorted(([, one], [, other]) => other - one)
    .map(([id, count]) => ({
      id,
      label: humanise(id),
      count,
      query: {
        query_entity_type: 'file',
        saas_id,
        condition: allOf(where('exposure', 'is', id), where('is_deleted', 'is', false)),
      },
    }));
