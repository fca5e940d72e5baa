import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withoutDescriptions } from '../description.ts';
import { departures } from './description.ts';

void test('what departs from Box’s description is noticed', { skip: withoutDescriptions }, () => {
  const body = { item: { type: 'file', id: 7 }, role: 'reader' };
  const reply = { status: 201, json: { type: 'collaboration', id: '1', colour: 'red' } };
  assert.deepEqual(departures('POST /collaborations', new URLSearchParams('quiet=true'), body, reply), [
    'POST /collaborations: the parameter quiet is undeclared',
    'POST /collaborations: request.accessible_by is missing',
    'POST /collaborations: request.item.id is no string',
    'POST /collaborations: request.role may not be reader',
    'POST /collaborations: reply.colour is undeclared',
  ]);
});
