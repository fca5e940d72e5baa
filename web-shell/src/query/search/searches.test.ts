import { expect, test } from 'vitest';
import { allOf, where } from '../selection';
import { searchesFor } from './searches';

const IN_APPS = ['Files', 'Chat messages'];

test.each([
  ['in', []],
  ['overdue invoice', ['Sender', 'Subject', ...IN_APPS]],
  ['<a1@mail.example>', ['Message-ID', 'Sender', 'Subject', ...IN_APPS]],
  ['partner[.]example', ['Message-ID', 'Sender', 'Subject', 'Link', ...IN_APPS]],
  [` ${'Ab'.repeat(32)} `, ['Emails with this file', 'Files']],
])('%s is looked for as %j', (text, titles) => expect(searchesFor(text).map(({ title }) => title)).toEqual(titles));

test('a defanged link is found by its host and path', () => {
  const link = allOf(where('link_hosts', 'is', 'xn--bcher-kva.example'), where('links', 'contains', '/a?b=1'));
  expect(searchesFor('hxxps[:]//Bücher[.]example:8443/a?b=1')).toMatchObject([
    { type: 'email', condition: link },
    { type: 'message', condition: link },
  ]);
});
