import { conformance } from '../../../plugin-sdk/conformance/suite.ts';
import { Drive } from './drive.ts';

conformance({ app: 'google_drive', start: () => Drive.start() });
