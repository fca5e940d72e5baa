import { useQuery } from '@tanstack/react-query';
import { createContext, use, useLayoutEffect, type ReactNode } from 'react';
import { globalApi, unwrap } from '../api/client';
import type { Brand } from '../api/types';
import { useTheme } from '../panels/useTheme';

/** Until the brand is known no name shows, rather than a wrong one. */
const UNKNOWN: Brand = { name: '', dashboards: { main: 'Dashboard', shadow: 'Apps in use' } };
const BrandContext = createContext(UNKNOWN);

export const useBrand = () => use(BrandContext);
export const useBrandName = () => useBrand().name;

/** The brand of this host name, which pages outside any tenant wear. */
function useHostBrand(): Brand | undefined {
  return useQuery({ queryKey: ['brand'], queryFn: () => unwrap(globalApi.GET('/api/v1/brand')), staleTime: Infinity })
    .data;
}

type Colors = Pick<Brand, 'accent_color' | 'dark_accent_color'>;
export const accentOf = (brand: Colors, dark: boolean) => (dark && brand.dark_accent_color) || brand.accent_color || '';

interface BrandProviderProps {
  brand?: Brand;
  /** While this holds, the host name's brand does not stand in. */
  isLoading?: boolean;
  children: ReactNode;
}

/** Dresses its children in `brand`. One at a time: the accent is set on the whole page, so that dialogs get it too. */
export function BrandProvider({ brand, isLoading, children }: BrandProviderProps) {
  const ofHost = useHostBrand();
  const worn = brand ?? (isLoading ? undefined : ofHost) ?? UNKNOWN;
  const accent = accentOf(worn, useTheme().dark);
  useLayoutEffect(() => document.documentElement.style.setProperty('--accent', accent), [accent]);
  useLayoutEffect(() => {
    if (worn !== UNKNOWN) document.querySelector('link[rel=icon]')?.setAttribute('href', worn.logo_url ?? 'data:,');
  }, [worn]);
  return <BrandContext value={worn}>{children}</BrandContext>;
}
