/** By verdict or a login's outcome. Unlike their badges, neighbours in a bar must differ. */
const OUTCOMES: Record<string, string> = {
  malware: 'red.700',
  phishing: 'red.400',
  dlp: 'purple.500',
  suspicious: 'orange.400',
  spam: 'yellow.400',
  not_scanned: 'blue.400',
  graymail: 'gray.500',
  pending: 'border.emphasized',
  failed: 'red.400',
};

export const outcomeColor = (id: string) => OUTCOMES[id] ?? 'green.500/45';

export const severityColor = (level: string) =>
  ['gray.400', 'blue.400', 'yellow.400', 'orange.400', 'red.500'][Number(level) - 1];

const EXPOSURES: Record<string, string> = { public: 'red.400', external: 'orange.400' };

export const exposureColor = (id: string) => EXPOSURES[id];
