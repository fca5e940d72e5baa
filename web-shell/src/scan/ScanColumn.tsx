import { Notice, Time, Untrusted, VERDICTS } from '@postern/ui';
import { ExpiredNotice } from './ExpiredNotice';
import { ScanDetails } from './ScanDetails';
import { SecurityStack } from './SecurityStack';
import { useScan } from './useScan';

/** A profile's account of its verdict. */
export function ScanColumn({ entityId }: { entityId: string }) {
  const scan = useScan(entityId);
  const correction = scan.query.data?.correction;
  const expiredAt = scan.query.data?.content_expired_at;
  return (
    <>
      {expiredAt && <ExpiredNotice at={expiredAt} />}
      {correction && (
        <Notice>
          Corrected to <strong>{VERDICTS[correction.verdict].label}</strong> by{' '}
          <Untrusted>{correction.actor}</Untrusted> on <Time value={correction.at} />. This outranks the engines’
          results below.
        </Notice>
      )}
      <SecurityStack scan={scan} />
      <ScanDetails scan={scan} />
    </>
  );
}
