import { ErrorNotice, HStack, PrimaryButton, Text } from '@postern/ui';
import type { ReactNode } from 'react';

interface Props {
  save: { error: Error | null; isPending: boolean; isSuccess: boolean };
  /** Between a refusal and the button. */
  children?: ReactNode;
}

/** The foot of a settings form. */
export function SaveChanges({ save, children }: Props) {
  return (
    <>
      <ErrorNotice error={save.error} />
      {children}
      <HStack gap="3">
        <PrimaryButton type="submit" loading={save.isPending}>
          Save changes
        </PrimaryButton>
        <Text role="status" color="fg.success">
          {save.isSuccess && 'Saved.'}
        </Text>
      </HStack>
    </>
  );
}
