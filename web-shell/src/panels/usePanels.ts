import type { PanelProps } from '@postern/ui';
import { useMemo } from 'react';
import { unwrap, type Api } from '../api/client';
import type { Schemas } from '../api/types';
import { useApps } from '../apps/useApps';
import { useTenantQuery } from '../tenant/context';

export type AppPanel = Schemas['AppPanel'] & {
  app: PanelProps['app'];
  plugin: string;
  isConnector: boolean;
  /** Every tool of the panel's plugin. */
  tools: string[];
};

/** The panels that enabled apps offer for a slot. */
export function usePanels(slot: Schemas['Slot']): AppPanel[] {
  const apps = useApps().data?.apps;
  return useMemo(() => {
    const enabled = apps?.filter(({ state }) => state === 'enabled') ?? [];
    return enabled.flatMap(({ name, label, version, plugin_id, type, panels }) =>
      panels
        .filter((panel) => panel.slot === slot)
        .map((panel) => ({
          ...panel,
          app: { name, label, version },
          plugin: plugin_id,
          isConnector: type === 'connector',
          tools: enabled.filter((app) => app.plugin_id === plugin_id).map((app) => app.name),
        })),
    );
  }, [apps, slot]);
}

/** What each connector that has the entity says of it, by the connector's id. */
export const readParticulars = async (api: Api, id: string) =>
  (await unwrap(api.GET('/api/v1/entities/{id}/particulars', { params: { path: { id } } }))).apps;

/**
 * The tabs that plugins add to a profile: a connector's only to its own entities. While it is loading, an unknown tab
 * may yet be one of them.
 */
export function useProfileTabs(entityId: string) {
  const panels = usePanels('profile_tab');
  const particulars = useTenantQuery(['particulars', entityId], (api) => readParticulars(api, entityId), {
    enabled: panels.some(({ isConnector }) => isConnector),
  });
  const tabs = panels
    .filter(({ isConnector, app }) => !isConnector || Object.hasOwn(particulars.data ?? {}, app.name))
    .map((panel) => ({ path: `${panel.plugin}.${panel.module.replace(/\W/g, '')}`, label: panel.label, panel }));
  return { tabs, isLoading: useApps().isLoading || particulars.isLoading };
}
