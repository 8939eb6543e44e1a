"""Runs a command, and prints its exit code, its seconds and its peak memory in bytes.

Linux counts the memory of the process that starts a program towards that program's peak. So this
small process starts it, and imports next to nothing. The command's output goes to standard error.
"""

import os
import sys
import time

start = time.perf_counter()
child = os.posix_spawnp(
    sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)]
)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss * 1024)
