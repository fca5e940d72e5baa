import { Notice, Time } from '@postern/ui';

export function ExpiredNotice({ at }: { at: string }) {
  return (
    <Notice>
      Its content was deleted on <Time value={at} />, at the end of its retention period. It can no longer be read,
      downloaded or scanned again.
    </Notice>
  );
}
