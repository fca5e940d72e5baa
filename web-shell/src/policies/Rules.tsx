import { Box, Button, Section } from '@postern/ui';
import { Plus } from 'lucide-react';
import { replaceAt, type AppPolicies, type Rule } from './policy';
import { RuleEditor } from './RuleEditor';

/** In a drive or a chat, what matters is usually the content and the exposure together. */
const newRule = ({ has_mail }: AppPolicies): Rule => ({
  name: '',
  conditions: has_mail
    ? [{ type: 'verdict', any_of: [] }]
    : [
        { type: 'finding', any_of: [] },
        { type: 'exposure', any_of: [] },
      ],
  actions: [],
});

export function Rules({
  app,
  rules,
  onChange,
}: {
  app: AppPolicies;
  rules: Rule[];
  onChange: (rules: Rule[]) => void;
}) {
  const swap = (at: number) => () => onChange(rules.toSpliced(at, 2, ...rules.slice(at, at + 2).reverse()));
  const limits = [...new Set(app.unavailable.map(({ reason }) => reason))].join(' ');
  return (
    <Section
      title="Rules"
      description={`Each engine’s result takes the first rule that fits it, and the strictest action wins. ${limits}`}
      flush
    >
      {rules.map((rule, at) => (
        <RuleEditor
          key={at}
          app={app}
          number={at + 1}
          rule={rule}
          onChange={(changed) => onChange(replaceAt(rules, at, changed))}
          onRemove={() => onChange(replaceAt(rules, at))}
          onUp={at > 0 ? swap(at - 1) : undefined}
          onDown={at < rules.length - 1 ? swap(at) : undefined}
        />
      ))}
      <Box px="4" py="3">
        <Button onClick={() => onChange([...rules, newRule(app)])}>
          <Plus /> Add rule
        </Button>
      </Box>
    </Section>
  );
}
