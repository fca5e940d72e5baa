// Checks shapes against Graph's CSDL, and routes against Microsoft's list of permissions.
import { descriptionOf } from '../description.ts';

export type Json = Record<string, unknown>;

interface Shape {
  base?: string;
  fields: Map<string, string>;
}

interface PathSet {
  schemeKeys: string[];
  methods: string[];
  paths: Json;
}

const shapes = new Map<string, Shape>();
const choices = new Map<string, string[]>();
const permitted = new Set<string>();

/** Graph's identities have these, though its schema leaves them to open types. */
const OPEN = new Set(['email', 'group']);

const attribute = (tag: string, name: string) => new RegExp(`\\b${name}="([^"]*)"`).exec(tag)?.[1];
const short = (type: string) => type.replace(/^#?(microsoft\.)?graph\./, '').replace(/^self\./, 'security.');
const general = (route: string) => route.toLowerCase().replaceAll(/\{[^}]*\}/g, '{}');

const csdl = descriptionOf('graph-v1.0.csdl.xml')?.toString() ?? '';
for (const [, namespace = '', schema = ''] of csdl.matchAll(/<Schema Namespace="([^"]+)"(.*?)<\/Schema>/gs)) {
  const definitions = /<(EntityType|ComplexType|EnumType|Action) ([^>]*?)(?:\/>|>(.*?)<\/\1>)/gs;
  for (const [, kind, head = '', body = ''] of schema.matchAll(definitions)) {
    const name = short(`${namespace}.${attribute(head, 'Name')}`);
    const members = [...body.matchAll(/<(?:Property|NavigationProperty|Parameter|Member) [^>]*>/g)];
    const pairs = members.map(([tag]) => [attribute(tag, 'Name') ?? '', attribute(tag, 'Type') ?? ''] as const);
    const fields = new Map(pairs.map(([field, type]) => [field.charAt(0).toLowerCase() + field.slice(1), type]));
    if (kind === 'EnumType') choices.set(name, [...fields.keys()]);
    else if (kind === 'Action') shapes.set(`${short(pairs[0]?.[1] ?? '')}/${name}`, { fields });
    else shapes.set(name, { base: attribute(head, 'BaseType'), fields });
  }
}

const listed = descriptionOf('graph-permissions.json')?.toString() ?? '{"permissions":{}}';
const { permissions } = JSON.parse(listed) as { permissions: Record<string, { pathSets: PathSet[] }> };
for (const [role, { pathSets }] of Object.entries(permissions)) {
  for (const { methods, paths } of pathSets.filter(({ schemeKeys }) => schemeKeys.includes('Application'))) {
    for (const method of methods) for (const at in paths) permitted.add(`${role} ${general(`${method} ${at}`)}`);
  }
}

/** Whether Microsoft lists that application permission for a route such as `GET /users/{id}`. */
export const permits = (role: string, route: string) => !csdl || permitted.has(`${role} ${general(route)}`);

function typeOf(type: string | undefined, field: string): string | undefined {
  const shape = shapes.get(short(type ?? ''));
  return shape && (shape.fields.get(field) ?? typeOf(shape.base, field));
}

export const hasField = (type: string, field: string) => !csdl || typeOf(type, field) !== undefined;

/** A sentence for each way in which `value` is not of that type. An action's parameters are the type `bound/action`. */
export function mismatches(value: unknown, type: string, at = type): string[] {
  if (!csdl || value === null || value === undefined) return [];
  const unless = (isRight: boolean) => (isRight ? [] : [`${at} is no ${type}: ${JSON.stringify(value)}`]);
  const element = /^Collection\((.*)\)$/.exec(type)?.[1];
  if (element) return Array.isArray(value) ? value.flatMap((one) => mismatches(one, element, at)) : unless(false);
  if (type === 'Edm.Boolean') return unless(typeof value === 'boolean');
  if (/^Edm\.(Int|Double)/.test(type)) return unless(typeof value === 'number');
  if (type === 'Edm.DateTimeOffset') return unless(typeof value === 'string' && !Number.isNaN(Date.parse(value)));
  if (type.startsWith('Edm.')) return unless(typeof value === 'string');
  const words = choices.get(short(type));
  if (words) return unless(typeof value === 'string' && words.includes(value));
  if (typeof value !== 'object') return unless(false);
  const actual = ((value as Json)['@odata.type'] as string | undefined) ?? type;
  return Object.entries(value).flatMap(([field, inner]) => {
    const expected = typeOf(actual, field);
    if (expected) return mismatches(inner, expected, `${at}.${field}`);
    return field.includes('@') || (OPEN.has(field) && /identity(Set)?$/i.test(type))
      ? []
      : [`${at} has no field ${field}`];
  });
}
