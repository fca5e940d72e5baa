// The vendors' own machine-readable descriptions. They are not ours to ship, so tests use them only where they are at hand.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';

const FOLDER = process.env.POSTERN_SHARED && path.join(process.env.POSTERN_SHARED, 'providers/descriptions');

/** For a test's `skip` option. */
export const withoutDescriptions =
  FOLDER && existsSync(FOLDER) ? false : 'POSTERN_SHARED names no folder with providers/descriptions';

/** The unpacked content of `name`.gz. */
export function descriptionOf(name: string) {
  return FOLDER && !withoutDescriptions ? gunzipSync(readFileSync(path.join(FOLDER, `${name}.gz`))) : undefined;
}
