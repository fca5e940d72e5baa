// Reads Dropbox's description, which is a tar file of sources in its own language, Stone.
import { descriptionOf } from '../description.ts';

export interface Member {
  /** As written, such as `List(common.Date)?`. Empty for a bare tag. */
  type: string;
  hasDefault: boolean;
  /** The file whose names `type` uses. */
  space: string;
}

export interface Definition {
  kind: 'struct' | 'union' | 'alias';
  space: string;
  /** What it extends, or is an alias of. */
  base?: string;
  members: Map<string, Member>;
  subtypes: Map<string, Member>;
}

export interface Route {
  space: string;
  /** Of the argument, the result and the error. */
  types: string[];
  scope?: string;
}

/** By names such as `files.Metadata` and `files/move_v2`. Empty if the description is not at hand. */
export const definitions = new Map<string, Definition>();
export const routes = new Map<string, Route>();

function* filesOf(tar: Buffer): Generator<[string, string]> {
  for (let at = 0; tar[at];) {
    const size = parseInt(tar.toString('ascii', at + 124, at + 135), 8);
    yield [tar.toString('ascii', at, tar.indexOf(0, at)), tar.toString('utf8', at + 512, at + 512 + size)];
    at += 512 + Math.ceil(size / 512) * 512;
  }
}

function membersOf(space: string, block: string, depth: number): Map<string, Member> {
  const lines = block.matchAll(new RegExp(`^ {${depth}}(\\w+)(?: ([\\w.]+(?:\\(.*\\))?\\??))?( = .*)?$`, 'gm'));
  const fields = [...lines].filter(([, name]) => !/^union(_closed)?$/.test(name ?? ''));
  return new Map(fields.map(([, name = '', type = '', value]) => [name, { type, hasDefault: Boolean(value), space }]));
}

function read(space: string, source: string): void {
  const withoutProse = source.replace(/^ +"(?:[^"\\]|\\.)*"$/gms, '');
  for (const whole of withoutProse.split(/\n(?=\S)/)) {
    const block = whole.split('\n    example ')[0] ?? '';
    const [, path, version, types] = /^route ([\w/]+)(?::(\d))? ?\((.*)\)/.exec(block) ?? [];
    if (types) {
      const scope = /scope = "(.*)"/.exec(block)?.[1];
      routes.set(`${space}/${path}${version ? `_v${version}` : ''}`, { space, types: types.split(/, */), scope });
    }
    const [, kind, name, base] = /^(struct|union|alias)\w* (\w+)(?: (?:extends|=) (.*))?/.exec(block) ?? [];
    if (kind === 'struct' || kind === 'union' || kind === 'alias') {
      const [members, subtypes] = [membersOf(space, block, 4), membersOf(space, block, 8)];
      definitions.set(`${space}.${name}`, { kind, space, base, members, subtypes });
    }
  }
}

for (const [name, source] of filesOf(descriptionOf('dropbox-api-spec.tar') ?? Buffer.alloc(0))) {
  if (name.endsWith('.stone')) read(name.replace('.stone', ''), source);
}
