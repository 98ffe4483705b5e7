"""Finds two variants that cause a disease only together, among 20,000 variants of 2,000 people.

The data is simulated. Run `python examples/variants.py`, or give another number of variants.
"""

import sys

import numpy as np

import infosift

people = 2000
variants = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
rng = np.random.default_rng(0)

# Each person has 0, 1 or 2 copies of each variant. The last column is for the disease.
table = np.zeros((people, variants + 1), np.int8, order="F")
frequencies = rng.uniform(0.1, 0.5, variants)
planted = [variants // 7, variants * 5 // 7]
frequencies[planted] = 0.5
for variant, frequency in enumerate(frequencies):
    table[:, variant] = (rng.random((2, people)) < frequency).sum(axis=0)

# The risk is high if the two variants have an odd number of copies together. Either count is
# odd for half of the people, so neither variant says anything alone.
risk = np.where(table[:, planted].sum(axis=1) % 2, 0.62, 0.38)
table[:, -1] = rng.random(people) < risk

# The columns of an array are named x0, x1 and so on.
found = infosift.discover(table, f"x{variants}", max_size=2, k=3)
print(f"Planted: x{planted[0]} and x{planted[1]}")
print(found)
