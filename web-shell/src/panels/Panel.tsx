import { Loading, Stack, Text, Untrusted, type EntityRef, type Finding, type ScanResult } from '@postern/ui';
import { useMemo, useState, type ReactNode } from 'react';
import { useTenant } from '../tenant/context';
import { Remote } from './Remote';
import { createRequester } from './routes';
import { Sandboxed } from './Sandboxed';
import type { AppPanel } from './usePanels';

export interface PanelSlotProps {
  panel: AppPanel;
  entity?: EntityRef;
  result?: ScanResult;
  finding?: Finding;
  /** The same facts without the panel: shown while it loads, and if it fails. */
  fallback?: ReactNode;
}

function Mounted({ panel, entity, result, finding, fallback }: PanelSlotProps) {
  const { api } = useTenant();
  const { app, entry, module, tools } = panel;
  // The key below changes with any of these. A new `request` would make the panel load everything again.
  const [request] = useState(() => createRequester({ api, app: app.name, tools, entity }));
  const [failure, setFailure] = useState<string>();
  const drawing = useMemo(
    () => ({ entry, module, props: { apiVersion: 1, app, entity, result, finding } }),
    [entry, module, app, entity, result, finding],
  );

  if (failure !== undefined) {
    return (
      <Stack gap="3">
        {fallback}
        <Text fontSize="xs" color="fg.muted">
          The plugin’s own panel failed{fallback !== undefined && ', so this is the plain view'}.{' '}
          <Untrusted dir="ltr">{failure}</Untrusted>
        </Text>
      </Stack>
    );
  }
  const host = { drawing, request, onFailure: setFailure, placeholder: fallback ?? <Loading lines={2} /> };
  return panel.in_page ? <Remote {...host} /> : <Sandboxed title={panel.label} {...host} />;
}

/** A plugin's panel. It starts afresh when the plugin's version, or the entity, changes. */
export function Panel(props: PanelSlotProps) {
  const { entry, module, in_page } = props.panel;
  return <Mounted key={[entry, module, in_page, props.entity?.id].join(' ')} {...props} />;
}
