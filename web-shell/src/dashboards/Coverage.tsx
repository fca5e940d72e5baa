import { Badge, DataTable, EmptyState, HStack, Section, Text, Untrusted, type Column } from '@postern/ui';
import { AppLink } from '../lib/AppLink';
import { useTenant } from '../tenant/context';
import { Count } from './Count';
import type { Dashboard } from './useDashboard';

type Row = Dashboard['coverage'][number];

const counted = (key: 'total' | 'scanned' | 'not_scanned' | 'pending', header: string): Column<Row> => ({
  id: key,
  header,
  width: '12%',
  align: 'end',
  cell: (row) => <Count {...row[key]} label={`${row.app_label}, ${row.total.label}, ${header}`} />,
});

function Modes({ modes }: Pick<Row, 'modes'>) {
  if (modes.length === 0) return <Text color="fg.muted">Disabled</Text>;
  return (
    <HStack gap="1">
      {modes.map((mode) => (
        <Badge key={mode} colorPalette={mode === 'protect' ? 'green' : 'gray'}>
          {mode === 'protect' ? 'Protect' : 'Monitor'}
        </Badge>
      ))}
    </HStack>
  );
}

export function Coverage({ rows }: { rows: Row[] }) {
  const tenant = useTenant();
  const columns: Column<Row>[] = [
    {
      id: 'app',
      header: 'App',
      cell: ({ app_id, app_label }) => (
        <AppLink to={tenant.path(`dashboards/apps/${app_id}`)}>
          <Untrusted>{app_label}</Untrusted>
        </AppLink>
      ),
    },
    { id: 'kind', header: 'Content', width: '16%', cell: ({ total }) => total.label },
    { id: 'modes', header: 'Mode', width: '16%', cell: (row) => <Modes modes={row.modes} /> },
    counted('total', 'In all'),
    counted('scanned', 'Scanned'),
    counted('not_scanned', 'Not scanned'),
    counted('pending', 'Waiting'),
  ];
  return (
    <Section title="Coverage" description="How much was scanned, and whether policies act on it." flush>
      <DataTable
        label="Coverage"
        columns={columns}
        rows={rows}
        rowKey={({ app_id, total }) => `${app_id} ${total.id}`}
        minWidth="40rem"
        empty={<EmptyState title="No app has brought anything in during this period" />}
      />
    </Section>
  );
}
