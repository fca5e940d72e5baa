import {
  Badge,
  DataTable,
  Dialog,
  Button,
  FormDialog,
  HStack,
  PageHeader,
  PrimaryButton,
  QueryBoundary,
  Section,
  Surface,
  Text,
  type Column,
  type FormValues,
} from '@postern/ui';
import { Plus } from 'lucide-react';
import { Link } from 'react-router';
import { globalApi, unwrap } from '../../api/client';
import { BrandMark } from '../../layout/Logo';
import { Page } from '../../layout/Page';
import { RowLink } from '../../lib/AppLink';
import { RowDialogButton } from '../../lib/DialogButton';
import { TenantBrand } from '../TenantBrand';
import { Consent, readConsent } from './Consent';
import { BRANDS_PATH, NEW_BRAND, useBrandChange, useBrands, type BrandRecord } from './useBrands';

const removal = (brand: BrandRecord) => (brand.is_shipped ? 'Reset' : 'Delete');

function RemoveDialog({ brand, onClose }: { brand: BrandRecord; onClose: () => void }) {
  const remove = useBrandChange((value: FormValues) => {
    const params = { path: { brand_id: brand.id }, query: readConsent(value) };
    return unwrap(globalApi.DELETE('/api/v1/operator/brands/{brand_id}', { params }));
  }, onClose);
  return (
    <FormDialog
      title={`${removal(brand)} ${brand.definition.name}?`}
      submitLabel={removal(brand)}
      destructive
      state={remove}
      onSubmit={(value) => remove.mutate(value)}
      onClose={onClose}
    >
      <Text>
        {brand.is_shipped && 'It becomes what it was when it was shipped. '}Its host names will show the default brand.
      </Text>
      <Consent error={remove.error} />
    </FormDialog>
  );
}

const BRAND_COLUMNS: Column<BrandRecord>[] = [
  {
    id: 'name',
    header: 'Brand',
    cell: ({ id, definition }) => (
      <HStack>
        <RowLink to={`${BRANDS_PATH}/${id}`}>
          <BrandMark name={definition.name} logo={definition.logo} />
        </RowLink>
        {id === 'default' && <Badge>Default</Badge>}
      </HStack>
    ),
  },
  { id: 'hosts', header: 'Host names', cell: ({ definition }) => definition.hosts?.join(', ') || '–' },
  { id: 'tenants', header: 'Tenants', width: '6rem', align: 'end', cell: ({ tenants }) => tenants.length },
  {
    id: 'actions',
    header: '',
    width: '6rem',
    align: 'end',
    cell: (brand) =>
      brand.is_edited && (
        <RowDialogButton
          aria-label={`${removal(brand)} ${brand.definition.name}`}
          dialog={(close) => <RemoveDialog brand={brand} onClose={close} />}
        >
          {removal(brand)}
        </RowDialogButton>
      ),
  },
];

const TENANT_COLUMNS: Column<{ tenant: string; brand: string }>[] = [
  { id: 'tenant', header: 'Tenant', cell: ({ tenant }) => tenant },
  { id: 'brand', header: 'Brand', cell: ({ brand }) => brand },
  {
    id: 'actions',
    header: '',
    width: '12rem',
    align: 'end',
    cell: ({ tenant }) => (
      <RowDialogButton
        aria-label={`Change the brand of ${tenant}`}
        dialog={(close) => (
          <Dialog title={tenant} onClose={close}>
            <TenantBrand tenant={tenant} />
            <Button alignSelf="end" onClick={close}>
              Close
            </Button>
          </Dialog>
        )}
      >
        Change
      </RowDialogButton>
    ),
  },
];

function Wearers({ brands }: { brands: BrandRecord[] }) {
  const rows = brands
    .flatMap(({ tenants, definition }) => tenants.map((tenant) => ({ tenant, brand: definition.name })))
    .toSorted((one, other) => one.tenant.localeCompare(other.tenant));
  if (rows.length === 0) return null;
  return (
    <Section title="Tenants" flush>
      <DataTable label="Tenants" columns={TENANT_COLUMNS} rows={rows} rowKey={({ tenant }) => tenant} />
    </Section>
  );
}

export default function BrandsPage() {
  return (
    <Page title="Brands" narrow>
      <PageHeader
        title="Brands"
        description="The name and look under which a tenant, or a host name, shows this portal."
        actions={
          <PrimaryButton asChild>
            <Link to={`${BRANDS_PATH}/${NEW_BRAND}`}>
              <Plus /> New brand
            </Link>
          </PrimaryButton>
        }
      />
      <QueryBoundary query={useBrands()}>
        {({ brands }) => (
          <>
            <Surface>
              <DataTable label="Brands" columns={BRAND_COLUMNS} rows={brands} rowKey={({ id }) => id} hotkeys />
            </Surface>
            <Wearers brands={brands} />
          </>
        )}
      </QueryBoundary>
    </Page>
  );
}
