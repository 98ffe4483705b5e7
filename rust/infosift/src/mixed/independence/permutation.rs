//! The permutation schemes: for each row of a surrogate table, the row whose X it takes.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::base::{Error, Run};
use crate::coding::gather;
use crate::mixed::categories::shuffle_within;
use crate::mixed::constants::NEAREST_ROWS;
use crate::mixed::neighbors::KdTree;
use crate::mixed::options::Scheme;
use crate::mixed::sample::{Ranking, VariableSet};

#[derive(Debug)]
pub(crate) enum Permuter {
    /// A uniform shuffle within each of these strata.
    Shuffle(Vec<Vec<u32>>),
    /// Rows come in random order. Each takes an unused row of its pool, or any if all are used.
    Pools { pools: Vec<Vec<u32>>, pool_of_row: Vec<u32> },
}

impl Permuter {
    pub(in crate::mixed) fn new(
        z: &VariableSet<Ranking>,
        scheme: Scheme,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        let everyone = vec![Vec::from_iter(0..z.rows() as u32)];
        if scheme == Scheme::GloT {
            return Ok(Self::Shuffle(everyone));
        }
        let strata = z.categories.cells();
        let spills = |stratum: &Vec<u32>| scheme == Scheme::LocT && stratum.len() < NEAREST_ROWS;
        if z.axes.is_empty() && !strata.iter().any(spills) {
            return Ok(Self::Shuffle(strata));
        }

        // The rows of a stratum that spills keep the first pool, which is of all rows.
        let (mut pools, mut pool_of_row) = (everyone, vec![0; z.rows()]);
        let mut add_pool = |pool: Vec<u32>, takers: &[u32]| {
            takers.iter().for_each(|&row| pool_of_row[row as usize] = pools.len() as u32);
            pools.push(pool);
        };
        for stratum in strata.iter().filter(|stratum| !spills(stratum)) {
            if z.axes.is_empty() || stratum.len() <= NEAREST_ROWS {
                add_pool(stratum.to_vec(), stratum);
                continue;
            }
            let tree = KdTree::new(z.axes.iter().map(|axis| gather(&axis.ranks, stratum)));
            let radii = tree.radii(NEAREST_ROWS - 1, run)?;
            for (near, &row) in tree.points_within(&radii, run)?.iter().zip(stratum) {
                add_pool(gather(stratum, near), &[row]);
            }
        }
        Ok(Self::Pools { pools, pool_of_row })
    }

    pub(crate) fn draw(&self, rng: &mut impl Rng) -> Vec<u32> {
        match self {
            Self::Shuffle(strata) => shuffle_within(strata, rng),
            Self::Pools { pools, pool_of_row } => draw_from_pools(pools, pool_of_row, rng),
        }
    }
}

fn draw_from_pools(pools: &[Vec<u32>], pool_of_row: &[u32], rng: &mut impl Rng) -> Vec<u32> {
    const SMALL_POOL: usize = 16;
    let rows = pool_of_row.len();
    let mut visits: Vec<u32> = (0..rows as u32).collect();
    visits.shuffle(rng);
    let (mut used, mut permutation) = (vec![false; rows], vec![0; rows]);
    // For each large pool, its rows that were unused when last seen.
    let mut untried: Vec<Option<Vec<u32>>> = Vec::new();

    for row in visits {
        let number = pool_of_row[row as usize] as usize;
        let pool = &pools[number][..];
        let source = if pool.len() <= SMALL_POOL {
            let (mut free, mut count) = ([0; SMALL_POOL], 0);
            for &source in pool {
                free[count % SMALL_POOL] = source;
                count += usize::from(!used[source as usize]);
            }
            let choices = if count > 0 { &free[..count] } else { pool };
            choices[below(choices.len(), rng)]
        } else {
            untried.resize(pools.len(), None);
            let untried = untried[number].get_or_insert_with(|| pool.to_vec());
            loop {
                if untried.is_empty() {
                    break pool[below(pool.len(), rng)];
                }
                let source = untried.swap_remove(below(untried.len(), rng));
                if !used[source as usize] {
                    break source;
                }
            }
        };
        used[source as usize] = true;
        permutation[row as usize] = source;
    }
    permutation
}

/// Drawn as 32 bits, so that the result is the same on every platform.
fn below(count: usize, rng: &mut impl Rng) -> usize {
    rng.random_range(0..count as u32) as usize
}
