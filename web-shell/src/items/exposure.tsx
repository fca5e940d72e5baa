import { Badge } from '@postern/ui';
import { Building2, Globe, Lock, UserRoundPlus, type LucideIcon } from 'lucide-react';
import type { Schemas } from '../api/types';

export type Exposure = Schemas['Exposure'];

/** The widest first. */
export const EXPOSURES: Record<Exposure, { label: string; meaning: string; palette: string; Icon: LucideIcon }> = {
  public: { label: 'Public', meaning: 'Anyone with its link can open it', palette: 'red', Icon: Globe },
  external: {
    label: 'External',
    meaning: 'People outside the organisation can see it',
    palette: 'orange',
    Icon: UserRoundPlus,
  },
  internal: { label: 'Internal', meaning: 'It is shared within the organisation', palette: 'gray', Icon: Building2 },
  private: { label: 'Private', meaning: 'It is shared with nobody else', palette: 'gray', Icon: Lock },
};

export const isExposure = (value: unknown): value is Exposure =>
  typeof value === 'string' && Object.hasOwn(EXPOSURES, value);

export const EXPOSURE_OPTIONS = Object.keys(EXPOSURES)
  .filter(isExposure)
  .map((value) => ({ value, label: EXPOSURES[value].label }));

export function ExposureBadge({ exposure, size }: { exposure?: Exposure | null; size?: 'sm' | 'md' }) {
  if (!exposure) return null;
  const { label, palette, Icon } = EXPOSURES[exposure];
  // Without a fill for what stays inside, the rest stands out in a list.
  const quiet = palette === 'gray' && { bg: 'transparent', color: 'fg.muted' };
  return (
    <Badge colorPalette={palette} size={size} flexShrink={0} css={{ '& svg.lucide': { boxSize: '3' } }} {...quiet}>
      <Icon /> {label}
    </Badge>
  );
}
