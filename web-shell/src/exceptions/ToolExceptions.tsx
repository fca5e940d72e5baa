import { Button, EmptyState, Flex, HStack, QueryBoundary, Surface, Text } from '@postern/ui';
import { Download, ListFilter, Plus, Upload } from 'lucide-react';
import { unwrap } from '../api/client';
import { DialogButton } from '../lib/DialogButton';
import { mentions } from '../lib/mentions';
import { SearchBox } from '../lib/SearchBox';
import { useUrlState } from '../lib/useUrlState';
import { useTenant, useTenantQuery } from '../tenant/context';
import { AddDialog } from './AddDialog';
import { ExceptionTable } from './ExceptionTable';
import { ImportDialog } from './ImportDialog';
import { LISTS, listsOf, ofTool, typedKinds, type Tool } from './kinds';

export function ToolExceptions({ tool }: { tool: Tool }) {
  const tenant = useTenant();
  const url = useUrlState();
  const query = useTenantQuery(['exceptions', tool.tool], (api) =>
    unwrap(api.GET('/api/v1/tools/{tool}/exceptions', { params: ofTool(tool) })),
  );
  const lists = listsOf(tool);
  const list = lists.find((one) => one === url.get('list')) ?? lists[0] ?? 'allow-list';
  const search = url.get('q').trim();
  const found = query.data?.exceptions.filter((row) =>
    mentions([row.exception_str, row.comment, row.created_by], search),
  );
  const canAdd = tenant.can('exceptions.manage') && typedKinds(tool, list).length > 0;
  const exportUrl = `/api/v1/tools/${tool.tool}/exceptions/export?${new URLSearchParams({ tenant: tenant.name })}`;
  return (
    <>
      <Flex gap="3" wrap="wrap" align="center">
        <HStack role="group" aria-label="Lists" gap="1" wrap="wrap">
          {lists.map((one) => (
            <Button
              key={one}
              aria-pressed={one === list}
              variant="ghost"
              _pressed={{ bg: 'accent.subtle', color: 'accent.fg' }}
              onClick={() => url.set({ list: one })}
            >
              {LISTS[one].label}{' '}
              <Text as="span" color="fg.muted" fontWeight="normal">
                {found?.filter((row) => row.list === one).length}
              </Text>
            </Button>
          ))}
        </HStack>
        <SearchBox label="Search exceptions" value={url.get('q')} onChange={(q) => url.set({ q }, { replace: true })} />
        <HStack ms="auto">
          <Button asChild>
            <a href={exportUrl} download>
              <Download /> Export CSV
            </a>
          </Button>
          {canAdd && (
            <>
              <DialogButton dialog={(close) => <ImportDialog tool={tool} list={list} onClose={close} />}>
                <Upload /> Import CSV
              </DialogButton>
              <DialogButton primary dialog={(close) => <AddDialog tool={tool} list={list} onClose={close} />}>
                <Plus /> Add exception
              </DialogButton>
            </>
          )}
        </HStack>
      </Flex>
      <Surface>
        <QueryBoundary query={query}>
          {() => (
            <ExceptionTable
              key={`${list} ${search}`}
              tool={tool}
              rows={found?.filter((row) => row.list === list) ?? []}
              empty={
                <EmptyState
                  icon={<ListFilter />}
                  title={search ? 'Nothing on this list matches' : 'This list is empty'}
                >
                  {!search && LISTS[list].effect}
                </EmptyState>
              }
            />
          )}
        </QueryBoundary>
      </Surface>
    </>
  );
}
