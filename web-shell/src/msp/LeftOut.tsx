import { Notice } from '@postern/ui';
import type { Schemas } from '../api/types';

/** A queue that lacks a customer must not pass for complete. */
export function LeftOut({ tenants = [] }: { tenants?: Schemas['LeftOutTenant'][] }) {
  return tenants.map(({ tenant, detail }) => (
    <Notice key={tenant} tone="warning">
      <strong>{tenant} is left out.</strong> {detail}
    </Notice>
  ));
}
