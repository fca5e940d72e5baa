import {
  Box,
  Button,
  chakra,
  Dialog,
  Flex,
  Grid,
  HStack,
  IconButton,
  Input,
  PrimaryButton,
  Stack,
  Text,
} from '@postern/ui';
import { ArrowDown, ArrowUp, X } from 'lucide-react';
import { useState } from 'react';
import { byGroup, moved, type Column, type Config } from '../selection';
import { Tick } from '../Tick';

interface ColumnsProps {
  columns: Column[];
  config: Config;
  onChange: (columns: Column[]) => void;
}

function Available({ columns, config, onChange }: ColumnsProps) {
  const [filter, setFilter] = useState('');
  const fields = config.fields.filter(
    ({ dbId, hidden, label, group }) =>
      dbId && !hidden && `${label} ${group} ${dbId}`.toLowerCase().includes(filter.trim().toLowerCase()),
  );
  return (
    <Stack gap="2" minW="0">
      <Input
        aria-label="Filter fields"
        placeholder="Filter fields"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <Stack h="50vh" overflowY="auto" gap="3" p="3" borderWidth="1px" rounded="l2">
        {fields.length === 0 && <Text color="fg.muted">No field matches.</Text>}
        {byGroup(fields).map(([group, members]) => (
          <Box key={group} role="group" aria-label={group}>
            <Text fontSize="xs" color="fg.muted" pb="1">
              {group}
            </Text>
            {members.map(({ id, label }) => {
              const others = columns.filter(({ db_id }) => db_id !== id);
              return (
                <chakra.label key={id} display="flex" alignItems="center" gap="2" py="1" cursor="pointer">
                  <Tick
                    checked={others.length < columns.length}
                    disabled={others.length === 0}
                    onChange={(event) => onChange(event.target.checked ? [...columns, { db_id: id }] : others)}
                  />
                  {label}
                </chakra.label>
              );
            })}
          </Box>
        ))}
      </Stack>
    </Stack>
  );
}

function Chosen({ columns, config, onChange }: ColumnsProps) {
  return (
    <Stack gap="2" minW="0">
      <Flex h="8" align="center" color="fg.muted">
        In order. Type to change a heading, also for exports.
      </Flex>
      <Stack as="ol" aria-label="Chosen columns" maxH="50vh" overflowY="auto" gap="1" p="0.5">
        {columns.map((column, index) => {
          const label = config.fields.find(({ id }) => id === column.db_id)?.label ?? column.db_id;
          const move = (by: number) => onChange(moved(columns, index, index + by));
          return (
            <HStack as="li" key={column.db_id} gap="0">
              <Input
                me="1"
                aria-label={`Heading of ${label}`}
                placeholder={label}
                _placeholder={{ color: 'fg' }}
                value={column.column_label ?? ''}
                onChange={(event) => onChange(columns.with(index, { ...column, column_label: event.target.value }))}
              />
              <IconButton
                variant="ghost"
                aria-label={`Move ${label} up`}
                disabled={index === 0}
                onClick={() => move(-1)}
              >
                <ArrowUp />
              </IconButton>
              <IconButton
                variant="ghost"
                aria-label={`Move ${label} down`}
                disabled={index === columns.length - 1}
                onClick={() => move(1)}
              >
                <ArrowDown />
              </IconButton>
              <IconButton
                variant="ghost"
                aria-label={`Remove ${label}`}
                disabled={columns.length === 1}
                onClick={() => onChange(columns.toSpliced(index, 1))}
              >
                <X />
              </IconButton>
            </HStack>
          );
        })}
      </Stack>
    </Stack>
  );
}

export function ColumnsDialog({ onClose, ...props }: ColumnsProps & { onClose: () => void }) {
  return (
    <Dialog title="Columns" wide onClose={onClose}>
      <Grid templateColumns={{ md: '1fr 1fr' }} gap="5">
        <Available {...props} />
        <Chosen {...props} />
      </Grid>
      <HStack justify="end">
        <Button onClick={() => props.onChange([])}>Use the usual columns</Button>
        <PrimaryButton onClick={onClose}>Done</PrimaryButton>
      </HStack>
    </Dialog>
  );
}
