// Landlock lets a process with no privileges give up access to files. Node cannot make the system calls,
// so util-linux's setpriv makes them and then becomes Bicep.
import { existsSync } from 'node:fs';

/** Whether the kernel keeps Bicep to its own files. */
export type Confinement = { isConfined: true } | { isConfined: false; cause: string };

/** What to tell an operator whose Bicep is not confined. */
export const CONFINEMENT_NEEDS =
  'it needs Linux 5.13 or later with Landlock enabled, and the setpriv of util-linux 2.40 or later';

const READ = 'read-file,read-dir';
const WRITE = 'write-file,make-dir,make-reg,make-sock,make-fifo,remove-dir,remove-file';
/** All that the first Landlock can deny. A later right would make setpriv fail on an older kernel. */
const DENIED = `execute,${READ},${WRITE},make-char,make-block,make-sym`;

/** What .NET needs to run. Of /proc it gets its own entry, since the controller's is there too. */
const SYSTEM_PATHS: [rights: string, paths: string[]][] = [
  [`execute,${READ}`, ['/bin', '/lib', '/lib64', '/usr/bin', '/usr/lib', '/usr/lib64']],
  [
    READ,
    ['/usr/share/icu', '/usr/share/zoneinfo', '/proc/self', '/sys/devices/system/cpu', '/sys/fs/cgroup'],
  ],
  ['read-file', ['/etc/ld.so.cache', '/etc/passwd', '/proc/meminfo', '/dev/urandom']],
  ['read-file,write-file', ['/dev/null']],
];

/** A command that runs the command after it with no access to any other file. */
export function landlockCommand(readable: string, writable: string): string[] {
  const rules = [
    // setpriv fails on a path that does not exist.
    ...SYSTEM_PATHS.flatMap(([rights, paths]) => paths.filter(existsSync).map((path) => `${rights}:${path}`)),
    `${READ}:${readable}`,
    `${READ},${WRITE}:${writable}`,
  ];
  return [
    'setpriv',
    '--no-new-privs',
    `--landlock-access=fs:${DENIED}`,
    ...rules.map((rule) => `--landlock-rule=path-beneath:${rule}`),
  ];
}

/** Followed by the path of a program, this lets the confined process run it. */
export const PROGRAM_RULE = '--landlock-rule=path-beneath:execute,read-file:';
