//! The permutation schemes: for each row of a surrogate table, the row whose X it takes.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::base::{Control, Error};
use crate::mixed::constants::NEAREST_ROWS;
use crate::mixed::neighbors::{KdTree, Nearest};
use crate::mixed::options::Scheme;
use crate::mixed::sample::{Categories, Lists, Ranking, VariableSet};

#[derive(Debug)]
pub(crate) enum Permuter {
    /// A uniform shuffle within each of these strata.
    Shuffle(Lists),
    /// Rows come in random order. Each takes an unused row of its pool, or any if all are used.
    Pools { pools: Lists, pool_of_row: Vec<u32> },
}

impl Permuter {
    pub(crate) fn new(
        z: &VariableSet<Ranking>,
        scheme: Scheme,
        control: &Control,
    ) -> Result<Self, Error> {
        let everyone = Categories::single(z.rows()).cells();
        if scheme == Scheme::GloT {
            return Ok(Self::Shuffle(everyone));
        }
        let strata = z.categories.cells();
        let spills = |stratum: &[u32]| scheme == Scheme::LocT && stratum.len() < NEAREST_ROWS;
        let any_spills = strata.iter().any(spills);
        if z.axes.is_empty() && !any_spills {
            return Ok(Self::Shuffle(strata));
        }

        let mut pools = if any_spills { everyone } else { Lists::new() };
        let mut pool_of_row = vec![0; z.rows()];
        let mut add_pool = |pool: &[u32], takers: &[u32]| {
            takers
                .iter()
                .for_each(|&row| pool_of_row[row as usize] = pools.starts.len() as u32 - 1);
            pools.push(pool);
        };
        let (mut query, mut found, mut near) = (Vec::new(), Nearest::default(), Vec::new());
        for stratum in strata.iter().filter(|stratum| !spills(stratum)) {
            if z.axes.is_empty() || stratum.len() <= NEAREST_ROWS {
                add_pool(stratum, stratum);
                continue;
            }
            let ranks = |axis: &Ranking| stratum.iter().map(|&r| axis.ranks[r as usize]).collect();
            let tree = KdTree::new(&z.axes.iter().map(ranks).collect::<Vec<Vec<u32>>>());
            for (position, &point) in tree.points().iter().enumerate() {
                control.check()?;
                tree.copy_point(position, &mut query);
                near.clear();
                tree.list_within(&query, tree.nearest(&query, NEAREST_ROWS, &mut found), &mut near);
                near.iter_mut().for_each(|point| *point = stratum[*point as usize]);
                add_pool(&near, &[stratum[point as usize]]);
            }
        }
        Ok(Self::Pools { pools, pool_of_row })
    }

    pub(crate) fn draw(&self, rng: &mut impl Rng) -> Vec<u32> {
        match self {
            Self::Shuffle(strata) => {
                let (mut shuffled, mut permutation) = (strata.clone(), vec![0; strata.rows.len()]);
                (0..strata.starts.len() - 1).for_each(|list| shuffled.get_mut(list).shuffle(rng));
                for (&row, &source) in strata.rows.iter().zip(&shuffled.rows) {
                    permutation[row as usize] = source;
                }
                permutation
            }
            Self::Pools { pools, pool_of_row } => draw_from_pools(pools, pool_of_row, rng),
        }
    }
}

fn draw_from_pools(pools: &Lists, pool_of_row: &[u32], rng: &mut impl Rng) -> Vec<u32> {
    const SMALL_POOL: usize = 16;
    let rows = pool_of_row.len();
    let mut visits: Vec<u32> = (0..rows as u32).collect();
    visits.shuffle(rng);
    let (mut used, mut permutation) = (vec![false; rows], vec![0; rows]);
    // For each large pool, its rows that were unused when last seen.
    let mut untried: Vec<Option<Vec<u32>>> = Vec::new();

    for row in visits {
        let number = pool_of_row[row as usize] as usize;
        let pool = pools.get(number);
        let source = if pool.len() <= SMALL_POOL {
            let (mut free, mut count) = ([0; SMALL_POOL], 0);
            for &source in pool {
                free[count % SMALL_POOL] = source;
                count += usize::from(!used[source as usize]);
            }
            let choices = if count > 0 { &free[..count] } else { pool };
            choices[below(choices.len(), rng)]
        } else {
            untried.resize(pools.starts.len(), None);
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
