import { conformance } from '../../../plugin-sdk/conformance/suite.ts';
import { BoxStandIn } from './stand-in.ts';

conformance({ app: 'box2', start: () => BoxStandIn.start() });
