import { useMutation, useQuery } from '@tanstack/react-query';
import { globalApi, unwrap } from '../../api/client';
import { queryClient } from '../../api/queryClient';
import type { Schemas } from '../../api/types';

export type BrandRecord = Schemas['BrandRecord'];
export type Definition = Schemas['BrandDefinition'];

export const BRANDS_PATH = '/operator/brands';
/** In the place of an id. No brand can have it. */
export const NEW_BRAND = '_new';

export const useBrands = () =>
  useQuery({ queryKey: ['operator', 'brands'], queryFn: () => unwrap(globalApi.GET('/api/v1/operator/brands')) });

/** Labels and colours are on every screen, so all that is loaded goes stale. */
export function useBrandChange<Input>(change: (input: Input) => Promise<unknown>, onSuccess?: () => unknown) {
  return useMutation({
    mutationFn: change,
    onSuccess: async () => {
      await queryClient.invalidateQueries();
      await onSuccess?.();
    },
  });
}

/** An id from the name, which no other brand has. */
export function freeId(name: string, brands: { id: string }[]) {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ['brand'];
  const stem = words.join('-').slice(0, 32);
  for (let number = 1; ; number++) {
    const id = number === 1 ? stem : `${stem}-${number}`;
    if (brands.every((brand) => brand.id !== id)) return id;
  }
}
