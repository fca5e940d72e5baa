import { Badge, Box, HStack } from '@postern/ui';
import type { Schemas } from '../api/types';

export type SecurityEvent = Schemas['SecurityEvent'];
export type EventState = Schemas['EventState'];

/** Gravest first. */
export const EVENT_TYPES: Record<Schemas['EventType'], string> = {
  malware: 'Malware',
  phishing: 'Phishing',
  dlp: 'Data leak',
  connection: 'Connection trouble',
  anomaly: 'Anomaly',
  suspicious: 'Suspicious',
  exposure: 'Exposure',
  reported_phishing: 'Reported phishing',
  not_scanned: 'Not scanned',
  spam: 'Spam',
};

export const STATES: Record<EventState, { label: string; palette: string }> = {
  new: { label: 'New', palette: 'accent' },
  in_progress: { label: 'In progress', palette: 'blue' },
  remediated: { label: 'Remediated', palette: 'green' },
  dismissed: { label: 'Dismissed', palette: 'gray' },
  false_positive: { label: 'False positive', palette: 'gray' },
};

export const STATE_OPTIONS = Object.entries(STATES).map(([value, { label }]) => ({ value, label }));

const SEVERITIES = [
  { label: 'Very low', palette: 'gray' },
  { label: 'Low', palette: 'blue' },
  { label: 'Medium', palette: 'yellow' },
  { label: 'High', palette: 'orange' },
  { label: 'Critical', palette: 'red' },
];

/** For choosing the least severity of interest. */
export const SEVERITY_FLOORS = SEVERITIES.map(({ label }, index) => ({
  value: String(index + 1),
  label: ['Any severity'][index] ?? (index + 1 < SEVERITIES.length ? `${label} and above` : label),
}));

/** Rising bars beside the word, so that it does not rest on colour. */
export function Severity({ value }: { value: number }) {
  const severity = SEVERITIES[value - 1];
  return (
    <HStack as="span" gap="2" colorPalette={severity?.palette} whiteSpace="nowrap">
      <HStack as="span" aria-hidden gap="1px" align="end">
        {SEVERITIES.map((_, index) => (
          <Box
            as="span"
            key={index}
            w="3px"
            h={`${5 + index * 2}px`}
            rounded="1px"
            bg={index < value ? 'colorPalette.solid' : 'border'}
          />
        ))}
      </HStack>
      {severity?.label}
    </HStack>
  );
}

export function StateBadge({ state, size }: { state: EventState; size?: 'sm' | 'md' }) {
  return (
    <Badge colorPalette={STATES[state].palette} size={size} flexShrink={0}>
      {STATES[state].label}
    </Badge>
  );
}

export const titleOf = (event: SecurityEvent) =>
  event.title.trim() || (event.entity_type === 'email' ? '(no subject)' : '(no name)');
