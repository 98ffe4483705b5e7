//! CMIh (Zan et al. 2022): I(X; Y | Z) = H(XZ) + H(YZ) − H(XYZ) − H(Z).
//!
//! Each entropy splits the rows into cells by its categories. With m rows in a cell and d axes,
//! H = Σ (m/n)(−ln(m/n) + h), where h = ψ(m) − ψ(k) + (d/m) Σ ln 2ρ is Kozachenko and Leonenko's.

use std::f64::consts::LN_2;

use super::digamma::digamma;
use crate::base::{Error, Run};
use crate::mixed::categories::Categories;
use crate::mixed::neighbors::{Coordinate, Points};
use crate::mixed::options::Neighbors;
use crate::mixed::sample::VariableSet;

/// An entropy or a sum of entropies.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Nats {
    pub(crate) value: f64,
    /// Some row had k others at distance 0, and was left out of its cell's h.
    pub(crate) tied: bool,
}

impl Nats {
    pub(crate) fn minus(self, other: Self) -> Self {
        Self { value: self.value - other.value, tied: self.tied || other.tied }
    }
}

/// The columns of an entropy that stay in place from one surrogate to the next.
#[derive(Debug)]
pub(super) struct Subspace<T> {
    rows: f64,
    cells: Vec<Vec<u32>>,
    axes: Vec<Vec<T>>,
    neighbors: Neighbors,
}

impl<T: Coordinate> Subspace<T> {
    pub(super) fn new(categories: &Categories, axes: Vec<Vec<T>>, neighbors: Neighbors) -> Self {
        let mut cells = categories.cells();
        if let Some(first) = axes.first().filter(|_| T::LIKES_ORDER) {
            let rank = |row: &u32| first[*row as usize].into() as u32;
            cells.iter_mut().for_each(|cell| cell.sort_unstable_by_key(rank));
        }
        Self { rows: categories.codes.len() as f64, cells, axes, neighbors }
    }

    /// The entropy of these columns, together with X if it is given.
    pub(super) fn entropy(
        &self,
        x: Option<&VariableSet<Vec<T>>>,
        run: Run<'_>,
    ) -> Result<Nats, Error> {
        let axes = Vec::from_iter(self.axes.iter().chain(x.iter().flat_map(|x| &x.axes)));
        let (mut total, mut points) = (Nats { value: 0.0, tied: false }, Points::default());
        let mut add = |rows: &Vec<u32>| self.add_cell(rows, &axes, &mut points, &mut total, run);
        match x.map(|x| &x.categories).filter(|categories| categories.count > 1) {
            None => self.cells.iter().try_for_each(add)?,
            Some(Categories { codes, count }) => {
                // X's categories split each cell. All the parts are empty between cells.
                let (mut parts, mut seen) = (vec![Vec::new(); *count], Vec::new());
                for rows in &self.cells {
                    for &row in rows {
                        let category = codes[row as usize] as usize;
                        if parts[category].is_empty() {
                            seen.push(category);
                        }
                        parts[category].push(row);
                    }
                    for category in seen.drain(..) {
                        add(&parts[category])?;
                        parts[category].clear();
                    }
                }
            }
        }
        total.value /= self.rows;
        Ok(total)
    }

    /// Adds m(−ln(m/n) + h).
    fn add_cell(
        &self,
        rows: &[u32],
        axes: &[&Vec<T>],
        points: &mut Points<T>,
        total: &mut Nats,
        run: Run<'_>,
    ) -> Result<(), Error> {
        let m = rows.len();
        total.value += m as f64 * (self.rows / m as f64).ln();
        // A number is missing in all of a cell's rows or in none; in all, its axis is left out.
        let axes = axes.iter().filter(|axis| !axis[rows[0] as usize].into().is_nan());
        let dims = axes.clone().count();
        if m == 1 || dims == 0 {
            return Ok(());
        }
        run.require_time()?;
        points.axes.resize(dims, Vec::new());
        for (own, axis) in points.axes.iter_mut().zip(axes) {
            own.clear();
            own.extend(rows.iter().map(|&row| axis[row as usize]));
        }
        let k = self.neighbors.k(m);
        let radii = T::log_radii(points, k, run)?;
        total.tied |= radii.positive < m;
        if radii.positive > 0 {
            let mean_log_width = LN_2 + radii.sum / radii.positive as f64;
            let digammas = digamma(radii.positive) - digamma(k);
            total.value += m as f64 * (digammas + dims as f64 * mean_log_width);
        }
        Ok(())
    }
}

/// CMIh of one table and of its surrogates. What does not involve X is computed once.
#[derive(Debug)]
pub(in crate::mixed) struct Cmih<T> {
    x: VariableSet<Vec<T>>,
    /// Z and YZ, each with its entropy.
    given: [(Subspace<T>, Nats); 2],
}

impl<T: Coordinate> Cmih<T> {
    pub(super) fn new(
        [x, y, z]: [VariableSet<Vec<T>>; 3],
        neighbors: Neighbors,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        let measured = |VariableSet { categories, axes }| {
            let space = Subspace::new(&categories, axes, neighbors);
            space.entropy(None, run).map(|entropy| (space, entropy))
        };
        let yz = VariableSet::joined(&[&z, &y]);
        let (z, yz) = rayon::join(|| measured(z), || measured(yz));
        Ok(Self { x, given: [z?, yz?] })
    }

    /// H(X | Z) − H(X | YZ), when each row has its source's X.
    pub(super) fn value(&self, sources: &[u32], run: Run<'_>) -> Result<Nats, Error> {
        let (x, [(z, h_z), (yz, h_yz)]) = (self.x.moved(sources), &self.given);
        let given_z = z.entropy(Some(&x), run)?.minus(*h_z);
        Ok(given_z.minus(yz.entropy(Some(&x), run)?.minus(*h_yz)))
    }
}
