"""Running a script in a new Python, to see what it imports or compiles."""

import subprocess
import sys


def printed_by(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()
