import { Box, Flex, formatSize, Text, Untrusted, VerdictBadge } from '@postern/ui';
import type { FileProfile } from '../api/types';
import { ExposureBadge } from '../items/exposure';
import { ItemStateBadge } from '../items/ItemStateBadge';
import { AppLink } from '../lib/AppLink';
import { useTenant } from '../tenant/context';
import { fileName } from './fileName';

/** A file's name, leading to its profile, with how it stands. */
export function FileHeading({ file }: { file: FileProfile }) {
  const tenant = useTenant();
  return (
    <Flex gap="3" align="start">
      <Text flex="1" minW="0" fontWeight="medium">
        <AppLink to={tenant.entityPath('file', file.entityId)}>
          <Untrusted>{fileName(file.title)}</Untrusted>
        </AppLink>
      </Text>
      <Text color="fg.muted">{formatSize(file.fileSize)}</Text>
      <ItemStateBadge hold={file.hold} isDeleted={file.isDeleted} />
      <ExposureBadge exposure={file.exposure} />
      <VerdictBadge verdict={file.entity_security_result} />
    </Flex>
  );
}

/** The same, as one of the rows of a flush section. */
export function FileLine({ file }: { file: FileProfile }) {
  return (
    <Box px="4" py="2.5" _notFirst={{ borderTopWidth: '1px' }}>
      <FileHeading file={file} />
    </Box>
  );
}
