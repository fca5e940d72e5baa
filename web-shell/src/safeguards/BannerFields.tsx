import { Section, Stack, TextField, type FormValues } from '@postern/ui';
import type { Brand, Schemas } from '../api/types';
import { useGateway } from '../gateway/useGateway';
import { BANNER_KINDS, BANNERS } from './words';

const MAX_CHARS = 200;

/** The host drops the empty ones. */
export const readBanners = (value: FormValues) =>
  Object.fromEntries(BANNER_KINDS.map((kind) => [kind, value(`banner ${kind}`)]));

export function BannerFields({ brand }: { brand: Brand }) {
  return <BannerWording banners={brand.banners} usual={useGateway().data?.usual_banners} />;
}

interface WordingProps {
  banners: Brand['banners'];
  usual?: Schemas['GatewayInfo']['usual_banners'];
}

export function BannerWording({ banners, usual }: WordingProps) {
  return (
    <Section
      title="Banners in mail"
      description="What a gateway policy’s banners say, after the product name. Leave one empty for the usual wording."
    >
      <Stack gap="4">
        {BANNER_KINDS.map((kind) => (
          <TextField
            key={kind}
            label={BANNERS[kind]}
            name={`banner ${kind}`}
            maxLength={MAX_CHARS}
            placeholder={usual?.find((one) => one.kind === kind)?.text}
            defaultValue={banners?.[kind]}
          />
        ))}
      </Stack>
    </Section>
  );
}
