//! CMIh (Zan et al. 2022): I(X; Y | Z) = H(XZ) + H(YZ) − H(XYZ) − H(Z).
//!
//! Each entropy splits the rows into cells by its categories. With m rows in a cell and d axes,
//! H = Σ (m/n)(−ln(m/n) + h), where h = ψ(m) − ψ(k) + (d/m) Σ ln 2ρ is Kozachenko and Leonenko's.

use std::f64::consts::LN_2;

use statrs::function::gamma::digamma;

use crate::base::{Control, Error};
use crate::mixed::neighbors::{Coordinate, Points};
use crate::mixed::options::NeighborRule;
use crate::mixed::sample::{Categories, Lists, Sample, VariableSet};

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

/// The parts of an entropy that depend only on a cell's size, for the sizes that come often.
#[derive(Debug)]
struct Sizes {
    rule: NeighborRule,
    rows: usize,
    known: Vec<Size>,
}

#[derive(Debug, Clone, Copy)]
struct Size {
    k: usize,
    /// −ln(m/n)
    surprise: f64,
    /// ψ(m) − ψ(k)
    digammas: f64,
}

impl Sizes {
    const MOST_KNOWN: usize = 256;

    fn new(rule: NeighborRule, rows: usize) -> Self {
        let mut sizes = Self { rule, rows, known: Vec::new() };
        sizes.known = (1..=rows.min(Self::MOST_KNOWN)).map(|m| sizes.get(m)).collect();
        sizes
    }

    fn get(&self, m: usize) -> Size {
        self.known.get(m - 1).copied().unwrap_or_else(|| {
            let k = if m > 1 { self.rule.k(m) } else { 1 };
            let digammas = digamma(m as f64) - digamma(k as f64);
            Size { k, surprise: (self.rows as f64 / m as f64).ln(), digammas }
        })
    }
}

/// The columns of a term that stay in place from one surrogate to the next.
#[derive(Debug)]
pub(crate) struct Subspace<T> {
    cells: Lists,
    axes: Vec<Vec<T>>,
    sizes: Sizes,
}

/// X, and for each row the row whose X it has.
type Moved<'a, T> = (&'a VariableSet<Vec<T>>, &'a [u32]);

impl<T: Coordinate> Subspace<T> {
    pub(crate) fn new(categories: &Categories, axes: Vec<Vec<T>>, rule: NeighborRule) -> Self {
        let mut cells = categories.cells();
        if let Some(first) = axes.first().filter(|_| T::LIKES_ORDER) {
            for cell in 0..categories.count {
                cells.get_mut(cell).sort_unstable_by_key(|&row| first[row as usize].into() as u32);
            }
        }
        Self { cells, axes, sizes: Sizes::new(rule, categories.codes.len()) }
    }

    /// The entropy of these columns, together with X if it is given.
    pub(crate) fn entropy(
        &self,
        x: Option<Moved<'_, T>>,
        control: &Control,
    ) -> Result<Nats, Error> {
        let mut total = Nats { value: 0.0, tied: false };
        let mut cell = Points::default();
        let mut splitter = Splitter::new(x.map_or(1, |(x, _)| x.categories.count));
        for rows in self.cells.iter() {
            match x {
                Some((set, permutation)) if set.categories.count > 1 => {
                    let category =
                        |row: u32| set.categories.codes[permutation[row as usize] as usize];
                    for rows in splitter.split(rows, category) {
                        self.add_cell(rows, x, &mut cell, &mut total, control)?;
                    }
                }
                _ => self.add_cell(rows, x, &mut cell, &mut total, control)?,
            }
        }
        total.value /= self.sizes.rows as f64;
        Ok(total)
    }

    /// Adds m(−ln(m/n) + h).
    fn add_cell(
        &self,
        rows: &[u32],
        x: Option<Moved<'_, T>>,
        cell: &mut Points<T>,
        total: &mut Nats,
        control: &Control,
    ) -> Result<(), Error> {
        let (m, size) = (rows.len(), self.sizes.get(rows.len()));
        total.value += m as f64 * size.surprise;
        if m == 1 || self.gather(rows, x, cell) == 0 {
            return Ok(());
        }
        let radii = T::log_radii(cell, size.k, control)?;
        let mut digammas = size.digammas;
        if radii.positive < m {
            total.tied = true;
            if radii.positive == 0 {
                return Ok(());
            }
            digammas = digamma(radii.positive as f64) - digamma(size.k as f64);
        }
        let mean_log_width = LN_2 + radii.sum / radii.positive as f64;
        total.value += m as f64 * (digammas + cell.axes.len() as f64 * mean_log_width);
        Ok(())
    }

    /// Copies the rows' coordinates and returns the number of axes.
    ///
    /// A number is missing in all of a cell's rows or in none; in all, its axis is left out.
    fn gather(&self, rows: &[u32], x: Option<Moved<'_, T>>, cell: &mut Points<T>) -> usize {
        let mut dims = 0;
        let mut copy = |axis: &[T], permutation: Option<&[u32]>| {
            if cell.axes.len() == dims {
                cell.axes.push(Vec::new());
            }
            let values = &mut cell.axes[dims];
            values.clear();
            match permutation {
                Some(from) => values.extend(rows.iter().map(|&r| axis[from[r as usize] as usize])),
                None => values.extend(rows.iter().map(|&row| axis[row as usize])),
            }
            dims += usize::from(!values[0].into().is_nan());
        };
        self.axes.iter().for_each(|axis| copy(axis, None));
        if let Some((x, permutation)) = x {
            x.axes.iter().for_each(|axis| copy(axis, Some(permutation)));
        }
        cell.axes.truncate(dims);
        dims
    }
}

/// Splits one cell after another by X's level, keeping the rows' order, in linear time.
struct Splitter {
    /// For each level, its count and then its next position. All 0 between cells.
    slots: Vec<usize>,
    categories: Vec<u32>,
    seen: Vec<u32>,
    parts: Lists,
}

impl Splitter {
    fn new(categories: usize) -> Self {
        Self {
            slots: vec![0; categories],
            categories: Vec::new(),
            seen: Vec::new(),
            parts: Lists::new(),
        }
    }

    fn split(
        &mut self,
        rows: &[u32],
        category: impl Fn(u32) -> u32,
    ) -> impl Iterator<Item = &[u32]> {
        let Self { slots, categories, seen, parts } = self;
        categories.clear();
        categories.extend(rows.iter().map(|&row| category(row)));
        for &category in categories.iter() {
            if slots[category as usize] == 0 {
                seen.push(category);
            }
            slots[category as usize] += 1;
        }
        parts.starts.truncate(1);
        let mut end = 0;
        for &category in seen.iter() {
            end += std::mem::replace(&mut slots[category as usize], end);
            parts.starts.push(end);
        }
        parts.rows.resize(rows.len(), 0);
        for (&row, &category) in rows.iter().zip(categories.iter()) {
            parts.rows[slots[category as usize]] = row;
            slots[category as usize] += 1;
        }
        seen.drain(..).for_each(|category| slots[category as usize] = 0);
        parts.iter()
    }
}

/// CMIh of one table and of its surrogates. What does not involve X is computed once.
#[derive(Debug)]
pub(crate) struct Cmih<T> {
    x: VariableSet<Vec<T>>,
    z: Subspace<T>,
    yz: Subspace<T>,
    h_z: Nats,
    h_yz: Nats,
}

impl<T: Coordinate> Cmih<T> {
    pub(crate) fn new(
        Sample { x, y, z }: Sample<Vec<T>>,
        rule: NeighborRule,
        control: &Control,
    ) -> Result<Self, Error> {
        let yz_axes = z.axes.iter().cloned().chain(y.axes).collect();
        let yz = Subspace::new(&z.categories.split(&y.categories.codes), yz_axes, rule);
        let z = Subspace::new(&z.categories, z.axes, rule);
        let (h_z, h_yz) = rayon::join(|| z.entropy(None, control), || yz.entropy(None, control));
        Ok(Self { x, z, yz, h_z: h_z?, h_yz: h_yz? })
    }

    /// H(X | Z) − H(X | YZ), when each row has its source's X.
    pub(crate) fn value(&self, permutation: &[u32], control: &Control) -> Result<Nats, Error> {
        let x = Some((&self.x, permutation));
        let given_z = self.z.entropy(x, control)?.minus(self.h_z);
        Ok(given_z.minus(self.yz.entropy(x, control)?.minus(self.h_yz)))
    }
}
