import { humanise } from '@postern/ui';

const ABILITIES: Record<string, string> = {
  vault: 'move to the vault',
  tombstone: 'replace by a notice',
  junk: 'move to junk',
  remove_link: 'remove links',
  remove_collaborator: 'remove collaborators',
};

export function describeActions(actions: string[]) {
  if (actions.length === 0) return 'None: it only reads, so policies can monitor but not protect';
  return humanise(actions.map((action) => ABILITIES[action] ?? action).join(', '));
}
