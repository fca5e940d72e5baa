import type { Schemas } from '../api/types';

export type Tool = Schemas['ToolExceptionTypes'];
export type Kind = Schemas['ExceptionTypeInfo'];
export type List = Schemas['ExceptionList'];
export type Draft = Schemas['Draft'];
export type Exception = Schemas['Exception'];

export const LISTS: Record<List, { label: string; verb: string; done: string; effect: string; opposite?: List }> = {
  'allow-list': {
    label: 'Allow list',
    verb: 'Allow',
    done: 'Allowed',
    opposite: 'block-list',
    effect: 'This engine’s findings do not count against what matches. Other engines still judge it.',
  },
  'block-list': {
    label: 'Block list',
    verb: 'Block',
    done: 'Blocked',
    opposite: 'allow-list',
    effect: 'What matches is flagged, whatever this engine finds.',
  },
  'password-protected-attachements': {
    label: 'Password-protected attachments',
    verb: 'Exempt',
    done: 'Exempt',
    effect: 'These senders’ protected attachments are not held for a password. No verdict changes.',
  },
};

export const VARIANTS: Record<Schemas['LinkVariant'], string> = {
  with_or_without_link: 'With or without links',
  with_link: 'Only with links',
  without_link: 'Only without links',
};

export const listsOf = (tool: Tool) =>
  (Object.keys(LISTS) as List[]).filter((list) => tool.types.some((kind) => kind.lists.includes(list)));

/** A macro's hash is picked from a scanned file, never typed. */
export const typedKinds = (tool: Tool, list: List) =>
  tool.types.filter((kind) => kind.lists.includes(list) && kind.value_kind !== 'macro_hash');

export const isForLogins = (tool: Tool) =>
  tool.types.some((kind) => ['network', 'country', 'user'].includes(kind.value_kind));

export const ofTool = (tool: Pick<Tool, 'tool'>) => ({ path: { tool: tool.tool } });
