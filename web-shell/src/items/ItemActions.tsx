import { Box, Button, Flex, HStack, Surface, Text, Untrusted } from '@postern/ui';
import { useState } from 'react';
import { useTenant } from '../tenant/context';
import { ActionDialog, ITEM_ACTIONS, type ItemAction } from './ActionDialog';
import { EXPOSURES, type Exposure } from './exposure';
import { HOLDS, type Item } from './item';

function headline(item: Item, exposure: Exposure) {
  if (item.isDeleted) return 'Deleted in its app';
  if (item.hold) return HOLDS[item.hold].state;
  if (item.tombstoned) return HOLDS.tombstone.state;
  return exposure === 'private' && item.channel_id
    ? 'Only the members of its chat can see it'
    : EXPOSURES[exposure].meaning;
}

/** Why a button that one would look for is missing. */
function obstacle({ actions, isDeleted, isExternal, channel_id, exposure }: Item) {
  if (isDeleted) return null;
  if (actions.length === 0) return 'Its connection offers no action on it.';
  const wanted = exposure === 'public' ? 'remove_public_link' : 'remove_outsiders';
  const isStuck = isExternal && !channel_id && !actions.includes(wanted);
  return isStuck && 'That access cannot be removed here. Its permissions say where it comes from.';
}

/** How a file or a message stands, and what its connection can do about that. */
export function ItemActions({ item }: { item: Item }) {
  const mayAct = useTenant().can('entities.quarantine');
  const [chosen, setChosen] = useState<ItemAction>();
  if (!item.exposure) return null;
  // One permission is removed on its own row.
  const offered = mayAct ? item.actions.filter((action) => action !== 'remove_permission') : [];
  const isNotable = !item.isDeleted && (item.hold || item.isExternal);
  return (
    <Surface
      role="region"
      aria-label="Actions"
      px="4"
      py="2.5"
      {...(isNotable && { borderColor: 'orange.muted', bg: 'orange.subtle/40' })}
    >
      <Flex gap="3" align="center" wrap="wrap" minH="8">
        <Box flex="1" minW="56">
          <Text fontWeight="medium">{headline(item, item.exposure)}</Text>
          <Text color="fg.muted">{obstacle(item)}</Text>
          {item.action_error && (
            <Text color="fg.error">
              The policy could not act. <Untrusted dir="ltr">{item.action_error}</Untrusted>
            </Text>
          )}
        </Box>
        <HStack wrap="wrap">
          {offered.map((action) => (
            <Button key={action} aria-haspopup="dialog" onClick={() => setChosen(action)}>
              {ITEM_ACTIONS[action].label}
            </Button>
          ))}
        </HStack>
      </Flex>
      {chosen && <ActionDialog item={item} action={chosen} onClose={() => setChosen(undefined)} />}
    </Surface>
  );
}
