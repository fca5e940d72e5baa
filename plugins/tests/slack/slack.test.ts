// One file, so that they share a portal.
import './connection.cases.ts';
import './messages.cases.ts';
import './files.cases.ts';
import './emulator.cases.ts';
