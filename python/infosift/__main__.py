"""`python -m infosift` is the `infosift` command."""

import sys

from infosift._cli import main

if __name__ == "__main__":
    sys.exit(main())
