import { Box, chakra, formatCount, Stack, Text, TextField, Untrusted } from '@postern/ui';
import { useState } from 'react';
import type { Schemas } from '../api/types';
import { mentions } from '../lib/mentions';

type Entry = Schemas['DirectoryEntry'];

const MAX_SHOWN = 100;

export const entryMatches = ({ name, email, aliases = [] }: Entry, typed: string) =>
  mentions([name, email, ...aliases], typed);

interface MemberPickerProps {
  candidates: Entry[];
  members: string[];
  onChange: (members: string[]) => void;
}

export function MemberPicker({ candidates, members, onChange }: MemberPickerProps) {
  const [search, setSearch] = useState('');
  // Those who were members at the start come first, so that no row moves under the pointer.
  const [original] = useState(() => new Set(members));
  const found = candidates
    .filter((entry) => entryMatches(entry, search))
    .sort((one, other) => Number(original.has(other.id)) - Number(original.has(one.id)));
  return (
    <Stack gap="1.5">
      <TextField
        label={`Members (${members.length})`}
        type="search"
        placeholder="Search name or address"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      />
      <Box h="44" overflowY="auto" borderWidth="1px" rounded="l2" py="1">
        {found.slice(0, MAX_SHOWN).map(({ id, name, email }) => (
          <chakra.label key={id} display="flex" alignItems="center" gap="2" px="3" py="1" cursor="pointer">
            <chakra.input
              type="checkbox"
              boxSize="4"
              flexShrink={0}
              accentColor="accent.solid"
              checked={members.includes(id)}
              onChange={({ target }) =>
                onChange(target.checked ? [...members, id] : members.filter((kept) => kept !== id))
              }
            />
            <Untrusted truncate>{name}</Untrusted>
            <Untrusted truncate color="fg.muted">
              {email}
            </Untrusted>
          </chakra.label>
        ))}
        {found.length > MAX_SHOWN && (
          <Text px="3" py="1" color="fg.muted">
            Search to find {formatCount(found.length - MAX_SHOWN, 'other')}.
          </Text>
        )}
      </Box>
    </Stack>
  );
}
