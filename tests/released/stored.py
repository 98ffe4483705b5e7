"""What users may have pickled.

To pin a release, run `python tests/released/stored.py COMMIT` with that release installed.
"""

import pickle
import sys
from pathlib import Path

import pandas as pd
from causallearn.utils.cit import CIT

import infosift
from infosift.sklearn import DependencySelector

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"
TESTED = ["species", "island", "body_mass_g"]


def penguins():
    return infosift.read_table(PENGUINS).drop_nulls()[::4]


def results(table):
    found = infosift.discover(table, "species", k=3)
    return {
        "discovery": found,
        "dependency": found[0],
        "explanation": infosift.explain(table, found[0], "species"),
        "profile": infosift.profile(table, min_score=0.3),
        "ci_test": infosift.ci_test(table, *TESTED, permutations=39),
        "blanket": infosift.markov_blanket(table[TESTED], "island", level=0.1),
    }


def tools(table):
    frame = pd.DataFrame(table[TESTED].to_dict(as_series=False))
    return {
        "selector": DependencySelector().fit(table.drop("species"), table["species"]),
        "causal_learn": CIT(frame.to_numpy(), infosift.causal.causal_learn_test(permutations=39)),
        "pgmpy": infosift.causal.pgmpy_test(frame, permutations=39),
    }


if __name__ == "__main__":
    folder = Path(__file__).with_name(sys.argv[1])
    folder.mkdir(exist_ok=True)
    printed = results(penguins())
    for name, value in (printed | tools(penguins())).items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value))
        if name in printed:
            (folder / f"{name}.txt").write_text(repr(value) + "\n", encoding="utf-8")
