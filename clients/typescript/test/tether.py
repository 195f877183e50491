"""Runs a command until standard input closes, so that no server outlives its tests. Any input means a sudden death."""

import os
import subprocess
import sys
import threading

child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
threading.Thread(target=lambda: child.kill() if os.read(0, 1) else child.terminate(), daemon=True).start()
child.wait()
