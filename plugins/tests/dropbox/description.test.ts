import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withoutDescriptions } from '../description.ts';
import { departures } from './description.ts';
import { tag } from './team.ts';

void test('what departs from Dropbox’s description is noticed', { skip: withoutDescriptions }, () => {
  const [argument, json] = [
    { path: 'Work', deep: true },
    { entries: [tag('shortcut')], has_more: false },
  ];
  const problems = departures('files/list_folder', 'sharing.read', argument, { json });
  assert.deepEqual(
    problems.map((problem) => problem.replace('files/list_folder: ', '').replace(/\(.*/, '')),
    [
      'argument.deep is undeclared',
      'argument.path is no String',
      'its scope is files.metadata.read',
      'result.entries[0] may not be tagged shortcut',
      'result.cursor is missing',
    ],
  );
});
