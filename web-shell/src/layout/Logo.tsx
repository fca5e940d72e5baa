import { Center, chakra, HStack, Text } from '@postern/ui';
import { useBrand } from '../app/brand';

/** A brand without a logo shows its initial. */
export function BrandMark({ name, logo }: { name: string; logo?: string | null }) {
  if (!name) return <HStack h="6" />;
  return (
    <HStack gap="2" minW="0">
      {logo ? (
        <chakra.img src={logo} alt="" h="6" maxW="16" objectFit="contain" flexShrink={0} />
      ) : (
        <Center boxSize="6" flexShrink={0} rounded="l2" bg="accent.solid" color="white" fontWeight="bold" aria-hidden>
          {[...name][0]}
        </Center>
      )}
      <Text fontSize="md" fontWeight="semibold" letterSpacing="tight" truncate>
        {name}
      </Text>
    </HStack>
  );
}

export function Logo() {
  const { name, logo_url } = useBrand();
  return <BrandMark name={name} logo={logo_url} />;
}
