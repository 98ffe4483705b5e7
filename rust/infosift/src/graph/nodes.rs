//! The columns that can be in a graph, and why the others cannot.

use rayon::prelude::*;

use super::constants::LEAST_ROWS_FOR_DUPLICATES;
use super::options::Options;
use crate::base::{Control, Error, require};
use crate::coding::{Coding, Kind, NamedColumn, Screen, Unusable, cells, exact_coding};
use crate::math::Order;
use crate::mixed::Nulls;

/// A column, or the dummies of one category taken together.
pub(crate) struct Node {
    /// Its positions in the table.
    pub(crate) columns: Vec<usize>,
    /// The first dummy of its category. Nodes that share one are never joined.
    pub(crate) category: Option<usize>,
    /// An ordinal node is scored as a number is.
    pub(crate) kind: Kind,
    /// The categories, or for numbers the lower and the upper half.
    pub(crate) coding: Coding,
    pub(crate) codes: Vec<u32>,
    /// The numbers, NaN where missing. Empty for categories.
    pub(crate) values: Vec<f64>,
    /// For numbers, each row's middle rank as a share of the rows present; NaN for the others.
    pub(crate) quantiles: Vec<f64>,
    /// The code of missing values, if there are any. It is the last.
    pub(crate) gap: Option<u32>,
    /// The same, unless being missing is a category.
    pub(crate) skipped: Option<u32>,
}

impl Node {
    pub(crate) fn new(screen: &Screen<'_>, at: usize, kind: Kind, nulls: Nulls) -> Self {
        let (column, is_numeric) = (&screen.table.columns[at], kind != Kind::Categorical);
        let values = if is_numeric { column.relative_floats() } else { Vec::new() };
        let quantiles = Order::new(&values).quantiles();
        let half = |&u: &f64| if u.is_nan() { 2 } else { u32::from(u > 0.5) };
        let coding = match is_numeric {
            true => dense(&Vec::from_iter(quantiles.iter().map(half))),
            false => screen.features[at].finest().clone(),
        };
        let gap = column.missing().map(|_| coding.levels as u32 - 1);
        let (codes, skipped) = (coding.indices(), gap.filter(|_| nulls == Nulls::Drop));
        let (columns, category) = (vec![at], None);
        Self { columns, category, kind, coding, codes, values, quantiles, gap, skipped }
    }

    pub(crate) fn is_numeric(&self) -> bool {
        self.kind != Kind::Categorical
    }

    /// The number of codes that are not skipped.
    pub(crate) fn levels(&self) -> usize {
        self.coding.levels - usize::from(self.skipped.is_some())
    }

    /// The same categories under other labels, or numbers in the same or the opposite order.
    fn duplicates(&self, other: &Self) -> bool {
        let agree = |image: fn(f64) -> f64| {
            let mut pairs = self.quantiles.iter().zip(&other.quantiles);
            pairs.all(|(&u, &v)| (image(u) - v).abs() < 1e-12 || u.is_nan() && v.is_nan())
        };
        self.codes.len() >= LEAST_ROWS_FOR_DUPLICATES
            && match (self.is_numeric(), other.is_numeric()) {
                (false, false) => self.coding.is_twin_of(&other.coding),
                (true, true) => agree(|u| u) || agree(|u| 1.0 - u),
                _ => false,
            }
    }
}

/// Each column that is left out, and why.
pub(crate) type SetAside = Vec<(String, Unusable)>;

/// Parts the columns into nodes and those set aside. Of two duplicates the first stays. Ordinal
/// columns are categories as yet.
pub(crate) fn usable(
    screen: &Screen<'_>,
    options: &Options,
    control: &Control,
) -> Result<(Vec<Node>, SetAside), Error> {
    let name = |at: usize| screen.table.columns[at].name.clone();
    let node = |at: usize| {
        let is_numeric = screen.features[at].kind == Kind::Numeric;
        let kind = if is_numeric { Kind::Numeric } else { Kind::Categorical };
        control.check().map(|()| Node::new(screen, at, kind, options.nulls))
    };
    let all: Vec<_> = (0..screen.features.len()).into_par_iter().map(node).collect();
    let (mut nodes, mut set_aside) = (Vec::<Node>::new(), Vec::new());
    for (at, node) in all.into_iter().enumerate() {
        let node = control.check().and(node)?;
        require!(
            !node.values.iter().any(|value| value.is_infinite()),
            "column '{}' holds an infinity; replace it with a number or a missing value",
            name(at)
        );
        let duplicate = || nodes.iter().find(|other| node.duplicates(other));
        let reason = (screen.unusable(at))
            .or((node.levels() < 2).then_some(Unusable::Constant))
            .or_else(|| duplicate().map(|other| Unusable::DuplicateOf(name(other.columns[0]))));
        match reason {
            Some(reason) => set_aside.push((name(at), reason)),
            None => nodes.push(node),
        }
    }
    // Two flags that stand apart more likely exclude each other by nature, which is a real link.
    for set in screen.dummies().iter().filter(|set| set.len() > 2 || set[1] == set[0] + 1) {
        nodes = with_category(nodes, set, |at| options.constraints_on(&name(at)));
    }
    Ok((nodes, set_aside))
}

/// Makes one node of those dummies on which the options put the same constraints.
fn with_category<C: PartialEq>(
    nodes: Vec<Node>,
    dummies: &[usize],
    constraints: impl Fn(usize) -> Option<C>,
) -> Vec<Node> {
    let mut merged = Vec::<Node>::new();
    for mut node in nodes {
        if dummies.contains(&node.columns[0]) {
            node.category = Some(dummies[0]);
            let own = constraints(node.columns[0]);
            let is_alike = |other: &&mut Node| {
                other.category == node.category
                    && own.is_some()
                    && constraints(other.columns[0]) == own
            };
            if let Some(other) = merged.iter_mut().find(is_alike) {
                other.columns.extend(node.columns);
                other.coding = cells([other.coding.column(), node.coding.column()])
                    .expect("there are two columns");
                other.codes = other.coding.indices();
                continue;
            }
        }
        merged.push(node);
    }
    merged
}

/// The labels as codes from 0, in the same order.
pub(crate) fn dense(labels: &[u32]) -> Coding {
    exact_coding(&NamedColumn::numbers("", labels))
}
