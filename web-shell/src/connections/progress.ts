import type { Connection } from '../api/types';

/** Whether a connector's connection has more to read than what is new. */
export const isSyncing = ({ health, is_caught_up, remaining_items }: Connection) =>
  health === 'ok' && (!is_caught_up || remaining_items > 0);
