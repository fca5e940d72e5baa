import { describeJudgement } from '../policies/policy';
import { SAFEGUARD_WORDINGS } from '../safeguards/words';
import { HOLDS, type Hold } from './item';

type Details = Record<string, unknown>;

interface Wording {
  /** Stands alone, in a history. */
  title: string;
  /** Follows the name of whoever did it. */
  deed: string;
}

const HOLDING: Record<Hold, string> = {
  quarantine: 'quarantined it',
  vault: 'moved it to the vault',
  tombstone: 'replaced it by a notice',
};

const WORDINGS: Record<string, (details: Details) => Wording> = {
  ...SAFEGUARD_WORDINGS,
  'item.held': ({ hold }) => ({ title: HOLDS[hold as Hold].done, deed: HOLDING[hold as Hold] }),
  'item.restored': () => ({ title: 'Restored', deed: 'restored it' }),
  'item.returned': () => ({ title: 'Put back in its app', deed: 'found it put back in its app' }),
  'item.deleted': () => ({ title: 'Deleted in its app', deed: 'found it deleted in its app' }),
  'item.unshared': () => ({ title: 'Access removed', deed: 'removed the access of' }),
  'item.action_failed': () => ({ title: 'An action failed', deed: 'could not act on it' }),
  'item.exposure_changed': ({ from, to }) => {
    const change = `from ${String(from)} to ${String(to)}`;
    return { title: `Exposure changed ${change}`, deed: `saw its exposure change ${change}` };
  },
  'item.judged': (details) => ({
    title: describeJudgement(details),
    deed: `applied the policy “${String(details.policy)}”`,
  }),
};

/** Undefined for an entry of the audit log that is about no file, message or safeguard. */
export const itemWording = ({ action, details }: { action: string; details: Details }) => WORDINGS[action]?.(details);
