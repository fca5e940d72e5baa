import { conformance } from '../../../plugin-sdk/conformance/suite.ts';
import { Gmail } from './gmail.ts';

conformance({ app: 'google_mail', start: () => Gmail.start() });
