"""`python -m fairgraph_core` is the `fairgraph` command."""

import sys

from fairgraph_core.cli import main

if __name__ == "__main__":
    sys.exit(main())
