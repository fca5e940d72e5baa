import { Ban, ShieldCheck, ShieldX, Undo2, type LucideIcon } from 'lucide-react';
import type { Permission } from '../api/types';

/** A copy that an action may be taken on. */
export interface Target {
  entity_id: string;
  copy_id: string;
  /** What tells it from the others in the dialog. */
  label: string;
  /** Why it is out of reach. */
  obstacle?: string | null;
}

export type ActionName = 'quarantine' | 'restore' | 'release_and_allow' | 'decline';

export const ACTIONS: Record<ActionName, { label: string; icon: LucideIcon; needs: Permission[]; effect: string }> = {
  restore: {
    label: 'Release',
    icon: Undo2,
    needs: ['entities.quarantine'],
    effect: 'The message is delivered unchanged, or put back in its folder. No policy takes it away again.',
  },
  release_and_allow: {
    label: 'Release and allow',
    icon: ShieldCheck,
    needs: ['exceptions.manage', 'entities.quarantine', 'entities.classify', 'content.read'],
    effect:
      'The message is released, its verdict becomes clean, and its event is closed. Exceptions let the next one like it through, for every recipient.',
  },
  decline: {
    label: 'Decline request',
    icon: Ban,
    needs: ['entities.quarantine'],
    effect: 'The message stays in quarantine, and whoever asked for it is told why.',
  },
  quarantine: {
    label: 'Quarantine',
    icon: ShieldX,
    needs: ['entities.quarantine'],
    effect: 'The message is taken out of the mailbox. The portal keeps it, so you can release it later.',
  },
};
