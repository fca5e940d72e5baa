import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { unwrap } from '../api/client';
import { useTenant, useTenantMutation } from '../tenant/context';
import { useScanDetails } from './useScanDetails';

/** A scan that ends, or an engine that answers late, changes verdicts all over the page. */
function useRefreshOnChange(progress: string | undefined) {
  const tenant = useTenant();
  const refresh = useEffectEvent(() => void tenant.refresh());
  const seen = useRef(progress);
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== progress) refresh();
    seen.current = progress;
  }, [progress]);
}

export type Scan = ReturnType<typeof useScan>;

/** An entity's results, and the means to scan it again. */
export function useScan(entityId: string) {
  const tenant = useTenant();
  const [rescannedAfter, setRescannedAfter] = useState(-1);
  const query = useScanDetails(entityId, rescannedAfter);
  const { data } = query;
  useRefreshOnChange(data && `${data.scans} ${data.results.map((result) => result.status).join()}`);
  const request = useTenantMutation((api) =>
    unwrap(api.POST('/api/v1/entity/rescan_sec', { body: { entity_id: entityId } })),
  );
  return {
    entityId,
    query,
    rescan:
      data && !data.content_expired_at && tenant.can('entities.rescan')
        ? () => request.mutate(undefined, { onSuccess: () => setRescannedAfter(data.scans) })
        : undefined,
    isRescanning: request.isPending || (data !== undefined && data.scans <= rescannedAfter),
    rescanError: request.error,
  };
}
