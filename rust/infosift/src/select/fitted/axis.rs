//! How a model reads one column: the values of each of its cells.

use std::collections::HashMap;

use crate::base::{Error, require};
use crate::coding::{Coding, Edge, Kind, NamedColumn, NamedTable, exact_coding};
use crate::select::frame::Candidate;

/// A column as a [`Model`](super::Model) knows it. Its cells are in the order of their values.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// The column's name.
    pub name: String,
    /// A new value of a categorical column is unknown. Any other gets the nearest cell.
    pub kind: Kind,
    /// Values are counted from this, so that huge integers stay apart. It is nearly always 0.
    pub origin: Edge,
    /// The least value in each cell.
    pub least: Vec<f64>,
    /// The largest value in each cell.
    pub most: Vec<f64>,
    /// The text of each cell, if the column had text.
    pub texts: Vec<String>,
    /// Whether one more cell follows, for missing values.
    pub has_missing: bool,
    /// False for [`NamedColumn::categories`], whose labels are not kept.
    pub is_readable: bool,
}

impl Axis {
    /// `column` has the rows that were coded, and `whole` has them all, with their text.
    pub(super) fn new(column: Candidate<'_>, coding: &Coding, whole: &NamedTable<'_>) -> Self {
        let (in_use, whole, kind) =
            (column.raw, &whole.columns[column.position], column.feature.kind);
        let (origin, has_missing) = (in_use.origin(), in_use.missing().is_some());
        let cells = coding.levels - usize::from(has_missing);
        let (mut least, mut most) = (vec![f64::MAX; cells], vec![f64::MIN; cells]);
        for (code, value) in coding.indices().into_iter().zip(finite(in_use, origin)) {
            if let Some(most) = most.get_mut(code as usize) {
                (least[code as usize], *most) = (least[code as usize].min(value), most.max(value));
            }
        }
        let mut texts = Vec::new();
        if !whole.texts.is_empty() && kind != Kind::Numeric {
            let numbers = whole.floats_from(origin, Some(&exact_coding(whole).first_rows()));
            let numbers = &numbers[..numbers.len().min(whole.texts.len())];
            let text =
                |value: &f64| whole.texts.get(numbers.partition_point(|number| number < value));
            texts = most.iter().filter_map(text).cloned().collect();
        }
        Self {
            name: in_use.name.clone(),
            kind,
            origin: i64::try_from(origin).map_or(Edge::Unsigned(origin as u64), Edge::Signed),
            least,
            most,
            is_readable: !(whole.is_numbered_as_met && whole.texts.is_empty()),
            texts,
            has_missing,
        }
    }

    /// The number of cells, with that for missing values.
    pub fn cells(&self) -> usize {
        self.most.len() + usize::from(self.has_missing)
    }

    /// Each row's cell, unless its value is unknown.
    pub(super) fn read(&self, column: &NamedColumn<'_>) -> Result<Vec<Option<u32>>, Error> {
        let (name, of_gaps) = (&self.name, self.has_missing.then_some(self.most.len() as u32));
        let is_empty = column.missing().is_some_and(|gaps| !gaps.contains(&false));
        let has_text = !column.texts.is_empty();
        require!(
            is_empty || (self.is_readable && (has_text || !column.is_numbered_as_met)),
            "the labels of column {name:?} were not kept, so they cannot be matched; make it with \
             `NamedColumn::texts`, both to select and to predict"
        );
        require!(
            is_empty || has_text != self.texts.is_empty(),
            "column {name:?} must hold {}, as it did when the model was fitted",
            if has_text { "numbers" } else { "text" }
        );
        if has_text {
            let known: HashMap<_, _> = self.texts.iter().zip(0..).collect();
            let cells = Vec::from_iter(column.texts.iter().map(|text| known.get(text).copied()));
            let cell = |code: u32| cells.get(code as usize).copied().unwrap_or(of_gaps);
            return Ok(exact_coding(column).indices().into_iter().map(cell).collect());
        }
        let origin = match self.origin {
            Edge::Signed(origin) => origin.into(),
            Edge::Unsigned(origin) => origin.into(),
            Edge::Float(origin) => origin as i128,
        };
        let cell = |value: f64| if value.is_nan() { of_gaps } else { self.cell_of(value) };
        Ok(finite(column, origin).map(cell).collect())
    }

    fn cell_of(&self, value: f64) -> Option<u32> {
        let above =
            self.most.partition_point(|&most| most < value).min(self.most.len().checked_sub(1)?);
        let is_below = above > 0 && value - self.most[above - 1] < self.least[above] - value;
        let (cell, nearest) =
            if is_below { (above - 1, self.most[above - 1]) } else { (above, self.most[above]) };
        // A label such as 0.1 is the same in single and in double precision.
        let is_same = nearest == value || (value.fract() != 0.0 && nearest as f32 == value as f32);
        (self.kind != Kind::Categorical || is_same).then_some(cell as u32)
    }
}

/// Infinities become the largest floats, which every format can store.
fn finite(column: &NamedColumn<'_>, origin: i128) -> impl Iterator<Item = f64> {
    column.floats_from(origin, None).into_iter().map(|value| value.clamp(f64::MIN, f64::MAX))
}
