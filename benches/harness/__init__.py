"""What all benchmarks share. docs/benchmarks/README.md shows how to write one.

| Module | Gives |
|---|---|
| `tables` | Published tables, and pairs of dirty and clean ones |
| `planting` | Nulls, links and errors planted in such tables |
| `generators` | Drawn tables whose rows depend on each other |
| `links` | What each job reports, in one form |
| `timing` | Time and memory, beside a peer |
| `installs` | Calls in another install of infosift |
| `records` | Runs kept on disk, so that a slow benchmark can be resumed |
| `results` | Result files, and the manual's tables |

Importing the harness silences `InfosiftWarning`; a result still has its `doubts`.
"""

import warnings

import infosift
from harness.installs import Install
from harness.results import Results
from harness.tables import dirty_and_clean, real_table, real_tables
from harness.timing import Timing, alone, race, timed

__all__ = [
    "Install",
    "Results",
    "Timing",
    "alone",
    "dirty_and_clean",
    "race",
    "real_table",
    "real_tables",
    "timed",
]

warnings.simplefilter("ignore", infosift.InfosiftWarning)
