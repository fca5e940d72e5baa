import { conformance } from '../../../plugin-sdk/conformance/suite.ts';
import { DropboxStandIn } from './stand-in.ts';

conformance({ app: 'dropbox2', start: () => DropboxStandIn.start() });
