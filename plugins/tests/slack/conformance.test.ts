import { describe } from 'node:test';
import { conformance } from '../../../plugin-sdk/conformance/suite.ts';
import { Slack } from './stand-in.ts';

for (const kind of ['message', 'file'] as const) {
  void describe(`with ${kind}s`, () => conformance({ app: 'slack', start: () => Slack.start(kind) }));
}
