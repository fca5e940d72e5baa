import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';

const INTERVAL_MS = 200;

/** The resident memory of a process and its descendants, in MiB. What they share counts once for each. */
export async function treeMemory(child) {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  return treeKib(rows, child.pid) / 1024;
}

/** Samples that until the process or the `work` ends, and gives the peak. */
export async function peakMemory(child, work) {
  let [peak, isWorking] = [0, true];
  if (work) void Promise.allSettled([work]).then(() => (isWorking = false));
  while (isWorking && child.exitCode === null && child.signalCode === null) {
    peak = Math.max(peak, await treeMemory(child));
    await setTimeout(INTERVAL_MS);
  }
  return peak;
}

function treeKib(rows, root) {
  const own = rows.find(([pid]) => pid === root)?.[2] ?? 0;
  return rows.filter(([, parent]) => parent === root).reduce((sum, [pid]) => sum + treeKib(rows, pid), own);
}
