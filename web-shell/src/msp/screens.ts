import { Ban, Building, HardHat, Inbox } from 'lucide-react';
import type { Membership } from '../api/types';
import type { Screen } from '../app/screens';
import { tenantPath } from '../tenant/context';

interface MspScreen extends Screen {
  isOffered: (msp: Membership, all: Membership[]) => boolean;
}

/** What reaches into every customer is for the MSP's admins. */
export const isMspAdmin = ({ standing, role_id }: Membership) => standing.is_msp && role_id === 'admin';

// A technician needs no permission in the MSP itself.
const readsEvents = (msp: Membership, all: Membership[]) =>
  msp.permissions.includes('events.read') || all.some(({ standing }) => standing.technician_of === msp.name);

/** Under /t/NAME/. */
export const MSP_SCREENS: MspScreen[] = [
  {
    path: 'msp/events',
    isOffered: readsEvents,
    nav: { label: 'Shared queue', icon: Inbox },
    load: () => import('./EventsPage'),
  },
  {
    path: 'msp/tenants',
    isOffered: readsEvents,
    nav: { label: 'Customers', icon: Building },
    load: () => import('./CustomersPage'),
  },
  {
    path: 'msp/blocks',
    isOffered: ({ permissions }) => permissions.includes('exceptions.read'),
    nav: { label: 'Shared block list', icon: Ban },
    load: () => import('./BlocksPage'),
  },
  {
    path: 'msp/technicians',
    isOffered: isMspAdmin,
    nav: { label: 'Technicians', icon: HardHat },
    load: () => import('./TechniciansPage'),
  },
];

/** The navigation of the MSP that `current` is, or for which the account works there. */
export function mspEntries(current: Membership | undefined, all: Membership[]) {
  const msp = current?.standing.is_msp ? current : all.find(({ name }) => name === current?.standing.technician_of);
  return MSP_SCREENS.flatMap(({ nav, path, isOffered }) =>
    nav && msp && isOffered(msp, all) ? { ...nav, group: 'MSP', to: tenantPath(msp.name, path) } : [],
  );
}
