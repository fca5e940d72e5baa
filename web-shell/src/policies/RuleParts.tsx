import { chakra, HStack, Input, Text, VERDICTS } from '@postern/ui';
import { useApps } from '../apps/useApps';
import { EXPOSURE_OPTIONS } from '../items/exposure';
import { Tick } from '../quarantine/Tick';
import { FindingChoices, LabelChoices } from './choices';
import { Chips, ListInput } from './inputs';
import {
  treatmentIn,
  treatmentsOf,
  type AppPolicies,
  type RuleAction,
  type RuleCondition,
  type Treatment,
} from './policy';

const FINDINGS = ['malware', 'phishing', 'dlp', 'suspicious'] as const;
const MAIL_FINDINGS = [...FINDINGS, 'spam', 'graymail'] as const;

interface Kind<Part> {
  label: string;
  blank: Part;
}

export function conditionsOf({ has_mail, has_items }: AppPolicies): Kind<RuleCondition>[] {
  const kind = (type: RuleCondition['type'], label: string) => ({ label, blank: { type, any_of: [] } });
  return [
    kind('verdict', 'The verdict is'),
    kind('finding', 'The scan finds'),
    ...(has_items ? [kind('exposure', 'The exposure is'), kind('label', 'The label is')] : []),
    kind('tool', 'The engine is'),
    kind('sender', has_mail ? 'The sender is' : 'The owner or sender is'),
  ];
}

function blankOf(type: Treatment): RuleAction {
  if (type === 'subject_tag') return { type, tag: '[Suspicious]' };
  return type === 'header' ? { type, name: 'X-Postern-Verdict', value: '' } : { type };
}

/** With `treatments` that the app does not offer, for a stored rule that still has one. */
export const actionsOf = (app: AppPolicies, treatments = treatmentsOf(app)): Kind<RuleAction>[] => [
  ...treatments.map((type) => ({ label: treatmentIn(app, type).label, blank: blankOf(type) })),
  { label: 'Notify', blank: { type: 'notify', user: true, addresses: [] } },
];

const EFFECTS: Partial<Record<Treatment, string>> = {
  deliver: 'The rules below are not tried for that result.',
  remove_public_link: 'People who were given access keep it.',
  remove_outsiders: 'Public links and collaborators from outside.',
  vault: 'Its owner can still open it. A chat message is replaced by a notice.',
  tombstone: 'A file is quarantined.',
};

interface PartProps<Part> {
  app: AppPolicies;
  part: Part;
  onChange: (part: Part) => void;
}

function Engines({ value, onChange }: { value: string[]; onChange: (value: string[]) => void }) {
  const engines = useApps().data?.apps.filter(
    ({ type, state, name, options }) =>
      type === 'engine' &&
      !options.finds_apps &&
      !options.judges_logins &&
      (state === 'enabled' || value.includes(name)),
  );
  const options = (engines ?? []).map(({ name, label }) => ({ value: name, label }));
  return <Chips label="Engines" options={options} value={value} onChange={onChange} />;
}

export function ConditionFields({ app, part, onChange }: PartProps<RuleCondition>) {
  switch (part.type) {
    case 'verdict':
      return (
        <Chips
          label="Verdicts"
          options={[...new Set([...(app.has_mail ? MAIL_FINDINGS : FINDINGS), ...part.any_of])].map((value) => ({
            value,
            label: VERDICTS[value].label,
          }))}
          value={part.any_of}
          onChange={(any_of) => onChange({ ...part, any_of })}
        />
      );
    case 'tool':
      return <Engines value={part.any_of} onChange={(any_of) => onChange({ ...part, any_of })} />;
    case 'finding':
      return <FindingChoices app={app} value={part.any_of} onChange={(any_of) => onChange({ ...part, any_of })} />;
    case 'label':
      return <LabelChoices app={app} value={part.any_of} onChange={(any_of) => onChange({ ...part, any_of })} />;
    case 'exposure':
      return (
        <Chips
          label="Exposures"
          options={EXPOSURE_OPTIONS}
          value={part.any_of}
          onChange={(any_of) => onChange({ ...part, any_of })}
        />
      );
    case 'sender':
      return (
        <ListInput
          aria-label="Senders"
          placeholder={app.has_mail ? 'Addresses or domains, as From gives them' : 'Addresses or domains'}
          value={part.any_of}
          onChange={(any_of) => onChange({ ...part, any_of })}
        />
      );
  }
}

export function ActionFields({ app, part, onChange }: PartProps<RuleAction>) {
  const text = (label: string, value: string, change: (value: string) => RuleAction) => (
    <Input
      size="xs"
      maxW="56"
      required
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={({ target }) => onChange(change(target.value))}
    />
  );
  switch (part.type) {
    case 'header':
      return (
        <HStack>
          {text('Header name', part.name, (name) => ({ ...part, name }))}
          {text('Header value', part.value, (value) => ({ ...part, value }))}
        </HStack>
      );
    case 'subject_tag':
      return (
        <HStack>
          {text('Subject tag', part.tag, (tag) => ({ ...part, tag }))}
          <Text color="fg.muted">A changed subject breaks the sender’s DKIM signature.</Text>
        </HStack>
      );
    case 'notify':
      return (
        <HStack gap="4">
          <chakra.label display="flex" gap="2.5" flexShrink={0} cursor="pointer">
            <Tick checked={!!part.user} onChange={(user) => onChange({ ...part, user })} />
            The user
          </chakra.label>
          <ListInput
            aria-label="Addresses to notify"
            placeholder="Other addresses"
            value={part.addresses ?? []}
            onChange={(addresses) => onChange({ ...part, addresses })}
          />
        </HStack>
      );
    case 'junk':
      return (
        app.is_inline && <Text color="fg.muted">Adds X-Spam-Flag: YES, which your mail server must file as junk.</Text>
      );
    default:
      return <Text color="fg.muted">{EFFECTS[part.type]}</Text>;
  }
}
