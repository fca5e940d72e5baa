import {
  Form,
  FormField,
  Grid,
  PageHeader,
  QueryBoundary,
  Section,
  Stack,
  Textarea,
  TextField,
  type FormValues,
} from '@postern/ui';
import { useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { globalApi, unwrap } from '../../api/client';
import type { Schemas } from '../../api/types';
import { NotFound } from '../../app/NotFound';
import { Page } from '../../layout/Page';
import { BackLink } from '../../lib/BackLink';
import { splitList } from '../../lib/splitList';
import { BannerWording, readBanners } from '../../safeguards/BannerFields';
import { SaveChanges } from '../../settings/SaveChanges';
import { AppFields, readApps } from './AppFields';
import { Consent, readConsent } from './Consent';
import { LookFields, USUAL_DASHBOARDS } from './LookFields';
import { BRANDS_PATH, freeId, NEW_BRAND, useBrandChange, useBrands, type BrandRecord } from './useBrands';

function BrandForm({ record, list }: { record?: BrandRecord; list: Schemas['BrandList'] }) {
  const navigate = useNavigate();
  const [brand, setBrand] = useState(record?.definition ?? { name: '', dashboards: USUAL_DASHBOARDS });
  const save = useBrandChange(
    (value: FormValues) =>
      unwrap(
        globalApi.PUT('/api/v1/operator/brands/{brand_id}', {
          params: { path: { brand_id: record?.id ?? freeId(brand.name, list.brands) }, query: readConsent(value) },
          body: {
            ...brand,
            ...readApps(value, list.apps, brand),
            sender: value('sender'),
            hosts: splitList(value('hosts')),
            banners: readBanners(value),
          },
        }),
      ),
    () => record ?? navigate(BRANDS_PATH),
  );
  return (
    <Form onSubmit={(value) => save.mutate(value)} onChange={() => save.isSuccess && save.reset()}>
      <LookFields look={brand} change={(part) => setBrand((old) => ({ ...old, ...part }))} />
      <Section title="Addresses">
        <Grid templateColumns={{ md: '1fr 1fr' }} gap="4">
          <FormField
            label="Host names"
            help="One on each line; each must lead to this portal. Their sign-in page wears the brand. Links in mail and single sign-on lead to the first, so keep that name working."
          >
            <Textarea name="hosts" rows={2} spellCheck={false} defaultValue={brand.hosts?.join('\n')} />
          </FormField>
          <TextField
            label="Sender address"
            name="sender"
            help="The mail relay must be allowed to send from it. Leave it empty for the relay’s own."
            defaultValue={brand.sender ?? ''}
          />
        </Grid>
      </Section>
      <AppFields apps={list.apps} brand={brand} />
      <BannerWording banners={brand.banners} />
      <Stack position="sticky" bottom="0" py="3" my="-3" gap="3" bg="bg">
        <SaveChanges save={save}>
          <Consent error={save.error} />
        </SaveChanges>
      </Stack>
    </Form>
  );
}

export default function BrandPage() {
  const { id } = useParams();
  const query = useBrands();
  const record = query.data?.brands.find((brand) => brand.id === id);
  if (query.data && !record && id !== NEW_BRAND) return <NotFound>There is no such brand.</NotFound>;
  const title = record?.definition.name ?? (id === NEW_BRAND ? 'New brand' : 'Brand');
  return (
    <Page title={title} narrow>
      <BackLink to={BRANDS_PATH}>Brands</BackLink>
      <PageHeader title={title} />
      <QueryBoundary query={query} lines={8}>
        {(list) => <BrandForm key={id} record={record} list={list} />}
      </QueryBoundary>
    </Page>
  );
}
