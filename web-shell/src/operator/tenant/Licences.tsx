import { DataTable, QueryBoundary, Section, Text, type Column } from '@postern/ui';
import type { App } from '../../api/types';
import { LicenseBadge, StateBadge } from '../../apps/badges';
import { LicenseDialog } from '../../apps/LicenseDialog';
import { useApps } from '../../apps/useApps';
import { RowDialogButton } from '../../lib/DialogButton';

const COLUMNS: Column<App>[] = [
  { id: 'app', header: 'App', cell: ({ label }) => label },
  { id: 'state', header: 'State', width: '8rem', cell: ({ state }) => <StateBadge state={state} /> },
  {
    id: 'licence',
    header: 'Licence',
    cell: ({ license_info }) =>
      license_info ? <LicenseBadge license={license_info} /> : <Text color="fg.subtle">–</Text>,
  },
  {
    id: 'actions',
    header: '',
    width: '6rem',
    align: 'end',
    cell: (app) => (
      <RowDialogButton
        aria-label={`Change the licence for ${app.label}`}
        dialog={(close) => <LicenseDialog app={app} onClose={close} />}
      >
        Change
      </RowDialogButton>
    ),
  },
];

const isInUse = (app: App) => Number(app.state === 'enabled' || !!app.license_info);

export function Licences() {
  return (
    <Section title="Licences" description="Its admins are warned before one ends. The end stops nothing." flush>
      <QueryBoundary query={useApps()} lines={6}>
        {({ apps }) => (
          <DataTable
            label="Licences"
            columns={COLUMNS}
            rows={apps.filter(({ type }) => type !== 'source').sort((one, other) => isInUse(other) - isInUse(one))}
            rowKey={({ name }) => name}
          />
        )}
      </QueryBoundary>
    </Section>
  );
}
