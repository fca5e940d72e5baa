import { chakra, DataTable, Input, Section, Untrusted, type Column, type FormValues } from '@postern/ui';
import type { Schemas } from '../../api/types';
import type { Definition } from './useBrands';

type App = Schemas['BrandableApp'];

/** What the brand says of apps that are not listed now stays as it is. */
export function readApps(value: FormValues, apps: App[], old: Definition) {
  const ids = apps.map(({ id }) => id);
  return {
    app_labels: { ...old.app_labels, ...Object.fromEntries(ids.map((id) => [id, value(`label ${id}`)])) },
    hidden_apps: [
      ...(old.hidden_apps ?? []).filter((id) => !ids.includes(id)),
      ...ids.filter((id) => value(`hide ${id}`) !== ''),
    ],
  };
}

export function AppFields({ apps, brand }: { apps: App[]; brand: Definition }) {
  const columns: Column<App>[] = [
    { id: 'app', header: 'App', cell: ({ label }) => <Untrusted truncate>{label}</Untrusted> },
    {
      id: 'label',
      header: 'Shown as',
      cell: ({ id, label }) => (
        <Input size="xs" name={`label ${id}`} aria-label={`Label of ${label}`} defaultValue={brand.app_labels?.[id]} />
      ),
    },
    {
      id: 'hidden',
      header: 'Hidden',
      width: '5rem',
      cell: ({ id, label, can_hide }) =>
        can_hide && (
          <chakra.input
            type="checkbox"
            name={`hide ${id}`}
            aria-label={`Hide ${label}`}
            display="block"
            boxSize="4"
            accentColor="accent.solid"
            defaultChecked={brand.hidden_apps?.includes(id)}
          />
        ),
    },
  ];
  return (
    <Section title="Apps" description="A hidden app is in no list, and cannot be enabled." flush>
      <DataTable label="Apps" columns={columns} rows={apps} rowKey={({ id }) => id} />
    </Section>
  );
}
