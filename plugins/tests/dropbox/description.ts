// Checks a call's argument, and its result or error, against Dropbox's description.
import assert from 'node:assert/strict';
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import { definitions, routes, type Definition, type Member } from './stone.ts';
import type { Json } from './team.ts';

const definitionOf = (space: string, name: string) => definitions.get(name.includes('.') ? name : `${space}.${name}`);

function allMembers({ space, base, members }: Definition): Map<string, Member> {
  const parent = base && definitionOf(space, base);
  return new Map([...(parent ? allMembers(parent) : []), ...members]);
}

function fitsPrimitive(name: string, limits: string, value: unknown): boolean {
  const limit = (key: string) => Number(new RegExp(`${key}=(\\d+)`).exec(limits)?.[1] ?? NaN);
  if (name === 'Void') return value === null;
  if (name === 'Boolean') return typeof value === 'boolean';
  if (name.includes('Int')) return Number.isInteger(value) && !(Number(value) > limit('max_value'));
  if (typeof value !== 'string') return false;
  if (name === 'Timestamp') return /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(value);
  assert.equal(name, 'String', 'the description has no such type');
  const pattern = /pattern="(.*)"/.exec(limits)?.[1]?.replaceAll('\\\\', '\\');
  const isMisfit = value.length < limit('min_length') || value.length > limit('max_length');
  return !isMisfit && (!pattern || new RegExp(`^(?:${pattern})$`).test(value));
}

function ofFields(members: Map<string, Member>, value: Json, at: string): string[] {
  const unknown = Object.keys(value).filter((key) => !members.has(key));
  const wrong = [...members].flatMap(([key, { space, type, hasDefault }]) =>
    hasDefault && !(key in value) ? [] : problemsOf(space, type, value[key], `${at}.${key}`),
  );
  return [...unknown.map((key) => `${at}.${key} is undeclared`), ...wrong];
}

function ofTagged(definition: Definition, { '.tag': tag, ...rest }: Json, at: string): string[] {
  const chosen = (definition.kind === 'union' ? allMembers(definition) : definition.subtypes).get(String(tag));
  if (!chosen) return [`${at} may not be tagged ${String(tag)}`];
  const inner = definitionOf(chosen.space, chosen.type.replace('?', ''));
  // A plain struct's fields stand beside the tag, and any other value under the tag's name.
  if (inner?.kind === 'struct' && inner.subtypes.size === 0) return ofFields(allMembers(inner), rest, at);
  return ofFields(new Map(chosen.type ? [[String(tag), chosen]] : []), rest, at);
}

function problemsOf(space: string, type: string, value: unknown, at: string): string[] {
  const [, name = '', inner = '', isOptional] = /^([\w.]+)(?:\((.*)\))?(\?)?$/.exec(type.trim()) ?? [];
  const definition = definitionOf(space, name);
  if (isOptional && (value === undefined || value === null)) return [];
  if (definition?.kind === 'alias') return problemsOf(definition.space, definition.base ?? '', value, at);
  if (value === undefined) return [`${at} is missing`];
  if (name === 'List') {
    if (!Array.isArray(value)) return [`${at} is no list`];
    return value.flatMap((entry, index) =>
      problemsOf(space, inner.replace(/, m.._items.*/, ''), entry, `${at}[${index}]`),
    );
  }
  if (!definition) return fitsPrimitive(name, inner, value) ? [] : [`${at} is no ${type}`];
  if (typeof value !== 'object' || value === null) return [`${at} is no ${name}`];
  const isPlain = definition.kind === 'struct' && definition.subtypes.size === 0;
  return isPlain ? ofFields(allMembers(definition), value as Json, at) : ofTagged(definition, value as Json, at);
}

/** Nothing if the description is not at hand. */
export function departures(path: string, scope: string, argument: unknown, { status = 200, json }: Reply): string[] {
  const route = routes.get(path);
  if (!route) return routes.size > 0 ? [`${path} is not in the description`] : [];
  const [ofArgument = '', ofResult = '', ofError = ''] = route.types;
  const problems = problemsOf(route.space, ofArgument, argument, 'argument');
  if (route.scope !== scope) problems.push(`its scope is ${route.scope}`);
  const sent = json === undefined ? undefined : (JSON.parse(JSON.stringify(json)) as Json);
  if (sent !== undefined && status === 200) problems.push(...problemsOf(route.space, ofResult, sent, 'result'));
  if (status === 409) problems.push(...problemsOf(route.space, ofError, sent?.error, 'error'));
  return problems.map((problem) => `${path}: ${problem}`);
}
