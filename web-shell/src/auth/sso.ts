import { useMutation } from '@tanstack/react-query';
import { globalApi, unwrap } from '../api/client';

export function ssoPath(organisation?: string | null, next?: string | null) {
  const query = new URLSearchParams({ ...(organisation && { organisation }), ...(next && { next }) }).toString();
  return `/sso${query && `?${query}`}`;
}

/** Leaves by navigating, as the page's `form-action` would stop a form that was redirected to the provider. */
export function useSso(next?: string | null) {
  return useMutation({
    mutationFn: async (organisation: string) => {
      const { authorize_url, portal_url } = await unwrap(
        globalApi.POST('/api/v1/auth/sso', { body: { organisation, next } }),
      );
      // The provider returns to the portal's own address, and the sign-in's cookie must be waiting there.
      const isThere = new URL(portal_url).origin === location.origin;
      location.assign(isThere ? authorize_url : portal_url + ssoPath(organisation, next));
    },
  });
}
