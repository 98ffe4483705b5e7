//! The columns that can be in a graph, and why the others cannot.

use std::borrow::Cow;
use std::f64::consts::PI;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::constants::LEAST_ROWS_FOR_DUPLICATES;
use super::lags::{is_scheduled, tells_past};
use super::options::Options;
use crate::base::{Control, Doubt, Error};
use crate::coding::{Coding, Kind, Screen, Unusable, cells, gather};
use crate::math::Order;
use crate::mixed::{Nulls, normal_scores};

/// A column, or the dummies of one category taken together.
pub(crate) struct Node {
    /// Its positions in the table.
    pub(crate) columns: Vec<usize>,
    /// The first dummy of its category. Nodes that share one are never joined.
    pub(crate) category: Option<usize>,
    /// It holds its columns' values of so many rows earlier.
    pub(crate) lag: usize,
    /// The node of which it is a lagged copy.
    pub(crate) origin: Option<usize>,
    /// Whether its values are mere labels.
    pub(crate) are_labels: bool,
    /// An ordinal node is scored as a number is.
    pub(crate) kind: Kind,
    /// The categories, or for numbers the lower and the upper half.
    pub(crate) coding: Coding,
    pub(crate) codes: Vec<u32>,
    /// The numbers, NaN where missing. Empty for categories.
    pub(crate) values: Vec<f64>,
    /// For numbers, each row's middle rank as a share of the rows present; NaN for the others.
    pub(crate) quantiles: Vec<f64>,
    /// Made when a score first needs them, and shared with its resamples.
    pub(crate) transforms: OnceLock<[Vec<f64>; 2]>,
    /// The code of missing values, if there are any. It is the last.
    pub(crate) gap: Option<u32>,
    /// The same, unless being missing is a category.
    pub(crate) skipped: Option<u32>,
    /// Whether each row has that code.
    pub(crate) skipped_rows: Option<Coding>,
}

impl Node {
    pub(crate) fn new(screen: &Screen<'_>, at: usize, kind: Kind, nulls: Nulls) -> Self {
        let (column, is_numeric) = (&screen.table.columns[at], kind != Kind::Categorical);
        let values = if is_numeric { column.relative_floats() } else { Vec::new() };
        let quantiles = Order::new(&values).quantiles();
        let half = |&u: &f64| if u.is_nan() { 2 } else { usize::from(u > 0.5) };
        let coding = match is_numeric {
            true => Coding::new(3, quantiles.iter().map(half)).without_unused_codes(),
            false => screen.features[at].finest().clone(),
        };
        let missing = column.missing();
        let gap = missing.as_ref().map(|_| coding.levels as u32 - 1);
        let skipped = gap.filter(|_| nulls == Nulls::Drop);
        let marks = |gaps: Cow<'_, [bool]>| Coding::new(2, gaps.iter().map(|&gap| gap.into()));
        Self {
            columns: vec![at],
            category: None,
            lag: 0,
            origin: None,
            are_labels: column.holds_labels(),
            kind,
            codes: coding.indices(),
            coding,
            values,
            transforms: OnceLock::new(),
            quantiles,
            gap,
            skipped,
            skipped_rows: missing.filter(|_| skipped.is_some()).map(marks),
        }
    }

    /// One for each of the first columns. Ordinal columns are categories as yet.
    pub(crate) fn of_columns(
        screen: &Screen<'_>,
        count: usize,
        nulls: Nulls,
        control: &Control,
    ) -> Result<Vec<Self>, Error> {
        let node = |at: usize| {
            control.check()?;
            let is_numeric = screen.features[at].kind == Kind::Numeric;
            let kind = if is_numeric { Kind::Numeric } else { Kind::Categorical };
            Ok(Self::new(screen, at, kind, nulls))
        };
        (0..count).into_par_iter().map(node).collect()
    }

    /// Φ⁻¹(u) and cos πu of each quantile u. They are 0 where it is missing.
    pub(crate) fn transforms(&self) -> &[Vec<f64>; 2] {
        let wave = |u: &f64| if u.is_nan() { 0.0 } else { (PI * u).cos() };
        let all = &self.quantiles;
        self.transforms.get_or_init(|| [normal_scores(all), all.iter().map(wave).collect()])
    }

    /// Some of its rows, with the same codes and quantiles.
    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        let of_numbers = if self.is_numeric() { rows } else { &[] };
        Self {
            columns: self.columns.clone(),
            coding: self.coding.take(rows),
            codes: gather(&self.codes, rows),
            values: gather(&self.values, of_numbers),
            quantiles: gather(&self.quantiles, of_numbers),
            transforms: self.transforms().each_ref().map(|all| gather(all, of_numbers)).into(),
            skipped_rows: self.skipped_rows.as_ref().map(|all| all.take(rows)),
            ..*self
        }
    }

    /// Takes in another dummy of its category.
    fn absorb(&mut self, other: Self) {
        self.columns.extend(other.columns);
        self.coding = cells([self.coding.column(), other.coding.column()]).expect("there are two");
        self.codes = self.coding.indices();
    }

    /// Whether it is a number, a scale or a flag, of which there can be more or less.
    pub(crate) fn has_order(&self) -> bool {
        self.is_numeric() || !self.are_labels && self.levels() == 2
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

pub(crate) fn doubt_of_set_aside(set_aside: &SetAside) -> Option<Doubt> {
    let (columns, reasons) = set_aside.iter().map(|(n, why)| (n.clone(), why.to_string())).unzip();
    (!set_aside.is_empty()).then_some(Doubt::SetAside { columns, reasons })
}

/// Parts the columns that are not lagged into nodes and those set aside. Of two duplicates the
/// first stays.
pub(crate) fn usable(
    screen: &Screen<'_>,
    options: &Options,
    control: &Control,
) -> Result<(Vec<Node>, SetAside), Error> {
    let name = |at: usize| screen.table.columns[at].name.clone();
    let count = screen.features.len() / (options.lags + 1);
    let (mut nodes, mut set_aside) = (Vec::<Node>::new(), Vec::new());
    for node in Node::of_columns(screen, count, options.nulls, control)? {
        control.check()?;
        let at = node.columns[0];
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
    let is_category = |set: &Vec<usize>| set.len() > 2 || set[1] == set[0] + 1;
    for set in screen.dummies_among(0..count).into_iter().filter(is_category) {
        nodes = with_category(nodes, &set, |node| options.constraints_on(&name(node.columns[0])));
    }
    Ok((nodes, set_aside))
}

/// Adds the nodes' lagged copies, and then any column of units, as a cause from the past.
///
/// Returns whether each node of the present is preset: it follows a schedule, or duplicates an
/// earlier value of its own, as a clock or a trait of the unit does. A copy of it that says nothing
/// new is left out.
pub(crate) fn add_past(nodes: &mut Vec<Node>, screen: &Screen<'_>, options: &Options) -> Vec<bool> {
    let (count, present) = (screen.features.len() / (options.lags + 1), nodes.len());
    let copy = |(lag, origin): (usize, usize)| {
        let node = &nodes[origin];
        let columns = node.columns.iter().map(|&at| at + lag * count);
        let mut parts = columns.map(|at| Node::new(screen, at, node.kind, options.nulls));
        let mut copy = Node { lag, origin: Some(origin), ..parts.next()? };
        parts.for_each(|dummy| copy.absorb(dummy));
        Some((origin, copy))
    };
    let wanted = (1..=options.lags).flat_map(|lag| (0..present).map(move |origin| (lag, origin)));
    let copies = Vec::from_par_iter(Vec::from_iter(wanted).into_par_iter().filter_map(copy));
    let values = |node: &Node| match node.columns[..] {
        [at] => screen.features[at].exact(&screen.table.columns[at]).into_owned(),
        _ => node.coding.clone(),
    };
    let has_schedule = |node: &Node| options.lags > 0 && is_scheduled(&values(node));
    let mut are_preset = Vec::from_iter(nodes.iter().map(has_schedule));
    for (origin, copy) in copies {
        let own = &nodes[origin];
        if copy.duplicates(own) || are_preset[origin] && tells_past(&values(own), &values(&copy)) {
            are_preset[origin] = true;
        } else if copy.levels() > 1 {
            nodes.push(copy);
        }
    }
    let units = (count * (options.lags + 1)..screen.features.len())
        .map(|at| Node::new(screen, at, Kind::Categorical, options.nulls));
    nodes.extend(units.map(|units| Node { lag: 1, ..units }));
    are_preset
}

/// Makes one node of those dummies on which the options put the same constraints.
fn with_category<C: PartialEq>(
    nodes: Vec<Node>,
    dummies: &[usize],
    constraints: impl Fn(&Node) -> Option<C>,
) -> Vec<Node> {
    let mut merged = Vec::<Node>::new();
    for mut node in nodes {
        let mut own = None;
        if dummies.contains(&node.columns[0]) {
            (node.category, own) = (Some(dummies[0]), constraints(&node));
        }
        let is_alike =
            |one: &Node| own.is_some() && one.category == node.category && constraints(one) == own;
        match merged.iter().position(is_alike) {
            Some(at) => merged[at].absorb(node),
            None => merged.push(node),
        }
    }
    merged
}
