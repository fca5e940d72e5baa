import {
  Badge,
  Box,
  FieldItem,
  FieldList,
  Flex,
  Grid,
  Stack,
  Text,
  Time,
  Untrusted,
  type EventEvidencePanelProps,
} from '@postern/ui';

type Facts = Record<string, unknown>;

const FIGURES: [key: string, label: string, unit: string][] = [
  ['distance_km', 'Distance', ' km'],
  ['minutes', 'Time between', ' min'],
  ['speed_kmh', 'Speed needed', ' km/h'],
  ['failures', 'Failed attempts', ''],
  ['accounts', 'Accounts', ''],
];
const TEXTS: [key: string, label: string][] = [
  ['to', 'Forwards to'],
  ['ip_address', 'Set up from'],
  ['known_countries', 'Earlier countries'],
  ['signed_in', 'Got in as'],
  ['users', 'Failed as'],
];
/** By finding, for each of its logins. */
const CAPTIONS: Record<string, string[]> = {
  impossible_travel: ['From', 'To'],
  first_country: ['The login'],
  password_spray: ['First attempt', 'Last attempt'],
  success_after_failures: ['First attempt', 'Last attempt', 'Then'],
};

const listed = (...values: unknown[]) =>
  values
    .flat()
    .filter((value) => typeof value === 'string' && value)
    .join(', ');

function Login({ caption, login }: { caption?: string; login: Facts }) {
  return (
    <Stack as="li" gap="0.5" p="3" minW="0" borderWidth="1px" rounded="l2">
      <Flex justify="space-between" align="center" gap="2">
        <Text fontSize="xs" color="fg.muted">
          {caption}
        </Text>
        <Badge colorPalette={login.is_success ? 'green' : 'orange'}>{login.is_success ? 'Signed in' : 'Failed'}</Badge>
      </Flex>
      <Untrusted fontWeight="medium">
        {listed(login.city ?? login.region, login.country) || 'Unknown location'}
      </Untrusted>
      <Time value={listed(login.at)} />
      <Untrusted mono>{listed(login.ip_address)}</Untrusted>
      <Untrusted fontSize="xs" color="fg.muted">
        {listed(login.application, login.user_agent)}
      </Untrusted>
    </Stack>
  );
}

export default function Evidence({ finding: { code, evidence } }: EventEvidencePanelProps) {
  const logins = (Array.isArray(evidence.logins) ? evidence.logins : []) as Facts[];
  const figures = FIGURES.filter(([key]) => typeof evidence[key] === 'number');
  const texts = TEXTS.filter(([key]) => listed(evidence[key]));
  return (
    <Stack gap="4">
      {figures.length > 0 && (
        <Flex columnGap="8" rowGap="2" wrap="wrap">
          {figures.map(([key, label, unit]) => (
            <Box key={key}>
              <Text fontSize="xs" color="fg.muted">
                {label}
              </Text>
              <Text fontSize="xl" fontWeight="semibold">
                {Number(evidence[key]).toLocaleString('en-US') + unit}
              </Text>
            </Box>
          ))}
        </Flex>
      )}
      {logins.length > 0 && (
        <Grid as="ol" aria-label="Logins" templateColumns="repeat(auto-fit, minmax(10.5rem, 1fr))" gap="3">
          {logins.map((login, at) => (
            <Login key={at} caption={CAPTIONS[code]?.[at]} login={login} />
          ))}
        </Grid>
      )}
      {(texts.length > 0 || logins.length === 0) && (
        <FieldList>
          {typeof evidence.at === 'string' && (
            <FieldItem label="When">
              <Time value={evidence.at} />
            </FieldItem>
          )}
          {texts.map(([key, label]) => (
            <FieldItem key={key} label={label}>
              <Untrusted>{listed(evidence[key])}</Untrusted>
            </FieldItem>
          ))}
        </FieldList>
      )}
    </Stack>
  );
}
