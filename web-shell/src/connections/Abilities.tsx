import { Badge, HStack, humanise } from '@postern/ui';

const ABILITIES: Record<string, string> = {
  quarantine: 'Quarantine',
  vault: 'Move to the vault',
  tombstone: 'Replace by a notice',
  junk: 'Move to junk',
  remove_link: 'Remove links',
  remove_collaborator: 'Remove collaborators',
  revoke_sessions: 'Revoke sessions',
};

export function Abilities({ actions }: { actions: string[] }) {
  if (actions.length === 0) return 'None: it only reads, so policies can monitor but not protect';
  return (
    <HStack as="ul" wrap="wrap" gap="1.5">
      {actions.map((action) => (
        <Badge as="li" key={action}>
          {ABILITIES[action] ?? humanise(action)}
        </Badge>
      ))}
    </HStack>
  );
}
