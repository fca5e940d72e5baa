import { Box, Button, Flex, Grid, IconButton, Input, Menu, Portal, Stack, Text } from '@postern/ui';
import { ArrowDown, ArrowUp, Plus, Trash2, X } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { ALL_TREATMENTS, replaceAt, type AppPolicies, type Rule } from './policy';
import { ActionFields, actionsOf, ConditionFields, conditionsOf } from './RuleParts';

interface PartsProps<Part extends { type: string }> {
  /** Before the first, and before each later one. */
  words: [string, string];
  parts: Part[];
  kinds: { label: string; blank: Part }[];
  fields: (part: Part, onChange: (part: Part) => void) => ReactNode;
  onChange: (parts: Part[]) => void;
}

function Parts<Part extends { type: string }>({ words, parts, kinds, fields, onChange }: PartsProps<Part>) {
  return parts.map((part, at) => {
    const label = kinds.find(({ blank }) => blank.type === part.type)?.label;
    return (
      <Fragment key={at}>
        <Text color="fg.muted">{words[at === 0 ? 0 : 1]}</Text>
        <Text fontWeight="medium">{label}</Text>
        <Box minW="0">{fields(part, (changed) => onChange(replaceAt(parts, at, changed)))}</Box>
        <IconButton
          size="2xs"
          variant="ghost"
          color="fg.subtle"
          aria-label={`Remove “${label}”`}
          onClick={() => onChange(replaceAt(parts, at))}
        >
          <X />
        </IconButton>
      </Fragment>
    );
  });
}

interface AddMenuProps<Part> {
  label: string;
  kinds: { label: string; blank: Part }[];
  onAdd: (part: Part) => void;
}

function AddMenu<Part>({ label, kinds, onAdd }: AddMenuProps<Part>) {
  return (
    <Menu.Root>
      <Menu.Trigger asChild>
        <Button size="2xs" variant="ghost" color="fg.muted" aria-label={`Add ${label.toLowerCase()}`}>
          <Plus /> {label}
        </Button>
      </Menu.Trigger>
      <Portal>
        <Menu.Positioner>
          <Menu.Content>
            {kinds.map((kind) => (
              <Menu.Item key={kind.label} value={kind.label} onSelect={() => onAdd(kind.blank)}>
                {kind.label}
              </Menu.Item>
            ))}
          </Menu.Content>
        </Menu.Positioner>
      </Portal>
    </Menu.Root>
  );
}

interface RuleEditorProps {
  app: AppPolicies;
  number: number;
  rule: Rule;
  onChange: (rule: Rule) => void;
  onRemove: () => void;
  /** Left out at the ends of the list. */
  onUp?: () => void;
  onDown?: () => void;
}

export function RuleEditor({ app, number, rule, onChange, onRemove, onUp, onDown }: RuleEditorProps) {
  const { conditions = [], actions } = rule;
  const tool = (label: string, icon: ReactNode, onClick?: () => void) => (
    <IconButton size="2xs" variant="ghost" color="fg.muted" aria-label={label} disabled={!onClick} onClick={onClick}>
      {icon}
    </IconButton>
  );
  return (
    <Stack role="group" aria-label={`Rule ${number}`} px="4" py="3" gap="2" borderBottomWidth="1px">
      <Flex gap="1" align="center" wrap="wrap">
        <Text w="11" color="fg.muted">
          {number}.
        </Text>
        <Input
          size="xs"
          flex="1"
          maxW="sm"
          minW="40"
          me="auto"
          fontWeight="medium"
          required
          aria-label="Rule name"
          placeholder="Rule name"
          value={rule.name}
          onChange={({ target }) => onChange({ ...rule, name: target.value })}
        />
        <AddMenu
          label="Condition"
          kinds={conditionsOf(app)}
          onAdd={(part) => onChange({ ...rule, conditions: [...conditions, part] })}
        />
        <AddMenu
          label="Action"
          kinds={actionsOf(app)}
          onAdd={(part) => onChange({ ...rule, actions: [...actions, part] })}
        />
        {tool('Move up', <ArrowUp />, onUp)}
        {tool('Move down', <ArrowDown />, onDown)}
        {tool('Remove the rule', <Trash2 />, onRemove)}
      </Flex>
      <Grid
        templateColumns={`2.5rem ${app.has_items ? '10rem' : '7.5rem'} minmax(0, 1fr) auto`}
        gap="2"
        alignItems="center"
      >
        {conditions.length === 0 && (
          <Text gridColumn="2 / -1" color="fg.muted">
            {app.has_mail ? 'For all mail' : 'For everything'}
          </Text>
        )}
        <Parts
          words={['If', 'and']}
          parts={conditions}
          kinds={conditionsOf(app)}
          fields={(part, change) => <ConditionFields app={app} part={part} onChange={change} />}
          onChange={(changed) => onChange({ ...rule, conditions: changed })}
        />
        <Parts
          words={['Then', 'and']}
          parts={actions}
          kinds={actionsOf(app, ALL_TREATMENTS)}
          fields={(part, change) => <ActionFields app={app} part={part} onChange={change} />}
          onChange={(changed) => onChange({ ...rule, actions: changed })}
        />
        {actions.length === 0 && (
          <Text gridColumn="2 / -1" color="fg.muted">
            Add an action.
          </Text>
        )}
      </Grid>
    </Stack>
  );
}
