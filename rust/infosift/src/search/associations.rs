//! How much each column explains of each other, by the search's own counting and evidence.

use std::borrow::Cow;
use std::time::Duration;

use rayon::prelude::*;

use super::assess::assess;
use super::constants::{CHANCE_EVIDENCE, SLIGHT_INFLATION};
use super::units::{Observations, as_counts};
use crate::base::{Control, Doubt, Error, Run, TIME_LIMIT, require};
use crate::coding::{Coding, NamedTable, OnCopies, Screen, Unusable, gather, rows_present};
use crate::math::seriation;
use crate::table::Table;

const STAGE: &str = "assessing pairs";
/// The answer grows with the square of the columns.
const MOST_COLUMNS: usize = 2000;

/// What [`associations`] is asked.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AssociationOptions {
    /// When this has passed, the targets so far are returned. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for AssociationOptions {
    fn default() -> Self {
        Self { time_limit: TIME_LIMIT }
    }
}

/// Two square matrices, with a row for each target and a place in it for each column.
///
/// They hold NaN on the diagonal, and in the row of a target that has one value besides its gaps or
/// that the time limit left out.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Associations {
    /// In an order that puts related columns side by side.
    pub columns: Vec<String>,
    /// The share of the target's entropy that the column removes, each row predicted from the others.
    pub explained: Vec<Vec<f64>>,
    /// The log odds against chance, allowing for all the pairs. Under 3, it may be chance.
    pub evidence: Vec<Vec<f64>>,
    /// The rows in use. Those that lack a target are left out for that target.
    pub rows: u64,
    /// The constants and identifiers.
    pub left_out: Vec<(String, Unusable)>,
    /// The reasons to distrust this answer.
    pub doubts: Vec<Doubt>,
}

/// Assesses each column as the one predictor of each other.
///
/// ```
/// use infosift::search::{AssociationOptions, associations};
/// use infosift::{Control, NamedColumn, NamedTable};
///
/// let month: Vec<u32> = (0..600).map(|day| day * day % 601 % 12).collect();
/// let quarter: Vec<u32> = month.iter().map(|month| month / 3).collect();
/// let columns = [("month", &month), ("quarter", &quarter)];
/// let table = NamedTable::new(columns.map(|(n, v)| NamedColumn::numbers(n, v)).into())?;
/// let found = associations(&table, &AssociationOptions::default(), &Control::default())?;
/// assert_eq!(found.columns, ["month", "quarter"]);
/// assert!(found.explained[1][0] > 0.99 && found.explained[0][1] < 0.6);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// If fewer than two columns vary, there are over 2,000, or the call is cancelled.
pub fn associations(
    table: &NamedTable<'_>,
    options: &AssociationOptions,
    control: &Control,
) -> Result<Associations, Error> {
    let (run, width) = (Run::new(control, options.time_limit), table.columns.len());
    require!(
        width <= MOST_COLUMNS,
        "associations takes at most {MOST_COLUMNS} columns, not {width}; choose some with `columns`"
    );
    let screen = Screen::new(Cow::Borrowed(table), &vec![false; width], OnCopies::Drop, control)?;
    let name = |at: usize| table.columns[at].name.clone();
    let usable = Vec::from_iter((0..width).filter(|&at| screen.unusable(at).is_none()));
    let size = usable.len();
    require!(size > 1, "associations needs two columns that vary and are no identifiers");
    let coded: Vec<_> = usable.par_iter().map(|&at| CodedColumn::new(&screen, at)).collect();

    control.begin(STAGE, Some(size));
    let mut pairs = Vec::new();
    for target in &coded {
        if run.is_over() && !pairs.is_empty() {
            break;
        }
        pairs.push(assess_target(&screen, &coded, target, run)?);
        control.advance(1);
    }
    control.check()?;

    let pair = |target: usize, column: usize| *pairs.get(target)?.get(column)?;
    let all = (0..size).flat_map(|target| (0..size).map(move |column| (target, column)));
    let serial = all.filter(|&(a, b)| pair(a, b).is_some_and(|pair| pair.is_serial));
    let mut doubts = screen.doubts.clone();
    doubts.extend(screen.doubt_of_series(serial.map(|(a, b)| (usable[a], usable[b]))));
    doubts.extend((pairs.len() < size).then(|| Doubt::time_limit(options.time_limit, STAGE, None)));

    let sure =
        |a, b| pair(a, b).filter(|p| p.evidence >= CHANCE_EVIDENCE).map_or(0.0, |p| p.explained);
    let order = seriation(size, |a, b| sure(a, b) + sure(b, a));
    let matrix = |part: fn(AssessedPair) -> f64| {
        let row = |&target| order.iter().map(move |&at| pair(target, at).map_or(f64::NAN, part));
        order.iter().map(|target| row(target).collect()).collect()
    };
    Ok(Associations {
        columns: order.iter().map(|&at| name(usable[at])).collect(),
        explained: matrix(|pair| pair.explained),
        evidence: matrix(|pair| pair.evidence),
        rows: screen.table.observations(),
        left_out: (0..width).filter_map(|at| Some((name(at), screen.unusable(at)?))).collect(),
        doubts,
    })
}

/// A column with its codings in either part.
struct CodedColumn {
    at: usize,
    as_predictor: Vec<Coding>,
    as_target: Vec<Coding>,
}

impl CodedColumn {
    fn new(screen: &Screen<'_>, at: usize) -> Self {
        let mut feature = screen.features[at].clone();
        let as_target = feature.as_target(&screen.table, at).codings;
        feature.offer_bins(&screen.table, at, false);
        // With a target's own bins on offer, a column explains all of its copy.
        let mut as_predictor = [feature.codings, as_target.clone()].concat();
        as_predictor.sort_by_key(|coding| coding.levels);
        as_predictor.dedup_by(|one, other| one.is_twin_of(other));
        Self { at, as_predictor, as_target }
    }
}

#[derive(Clone, Copy)]
struct AssessedPair {
    explained: f64,
    evidence: f64,
    is_serial: bool,
}

/// For each column, its pair with the target in the codings that have the most evidence.
fn assess_target(
    screen: &Screen<'_>,
    coded: &[CodedColumn],
    target: &CodedColumn,
    run: Run<'_>,
) -> Result<Vec<Option<AssessedPair>>, Error> {
    let rows = screen.table.columns[target.at].missing().as_deref().map(rows_present);
    let rows = rows.as_deref();
    let weights = screen.table.effective_weights().map(|weights| as_counts(&weights).0);
    let counts = weights.as_ref().or(screen.table.counts.as_ref());
    let counts = counts.map(|all| rows.map_or_else(|| all.clone(), |rows| gather(all, rows)));
    let units = screen.units.as_ref().map(|units| in_rows(units, rows).without_unused_codes());
    let are_plain = units.is_none() && weights.is_none();
    let predictors: Vec<Vec<_>> = (coded.par_iter())
        .map(|own| own.as_predictor.iter().map(|coding| in_rows(coding, rows)).collect())
        .collect();
    let columns = Vec::from_iter(predictors.iter().flatten().map(|coding| coding.column()));
    let sets = Vec::from_iter((0..columns.len()).map(|at| vec![at]));

    let mut best = vec![None::<AssessedPair>; coded.len()];
    for classes in &target.as_target {
        let classes = in_rows(classes, rows).without_unused_codes();
        if classes.levels < 2 {
            continue;
        }
        let table = Table::new(&columns, classes.column())?;
        let table = match &counts {
            Some(counts) if are_plain => table.with_weights(counts)?,
            _ => table,
        };
        let plain = assess(&table, if are_plain { &sets } else { &[] }, &[], run.control)?;
        let mut plain = plain.into_iter().map(|one| (one.log_bayes_factor, one.explained));
        let plain = predictors.iter().map(|own| Vec::from_iter(plain.by_ref().take(own.len())));
        let observations = std::sync::LazyLock::new(|| {
            Observations::new(&classes, units.as_ref(), counts.as_deref(), weights.is_some())
        });
        let each = (&mut best, coded, &predictors, Vec::from_iter(plain)).into_par_iter();
        each.filter(|(_, own, ..)| own.at != target.at).try_for_each(
            |(best, own, codings, mut found)| {
                run.control.check()?;
                // Counting rows as fewer cannot make evidence where there is none.
                let may_fall = !are_plain || found.iter().any(|&(odds, _)| odds > 0.0);
                let inflation = may_fall.then(|| screen.inflation(target.at, own.at));
                let inflation = inflation.filter(|&inflation| inflation > SLIGHT_INFLATION);
                if inflation.is_some() || !are_plain {
                    let one = |cells: &Cow<'_, _>| {
                        observations.assess(cells, inflation.unwrap_or(1.0), true)
                    };
                    found = codings.iter().map(one).collect();
                }
                let tried =
                    coded.len() * (coded.len() - 1) * codings.len() * target.as_target.len();
                for (odds, explained) in found {
                    let (evidence, is_serial) = (odds - (tried as f64).ln(), inflation.is_some());
                    if best.is_none_or(|best| evidence > best.evidence) {
                        *best = Some(AssessedPair {
                            explained: explained.max(0.0),
                            evidence,
                            is_serial,
                        });
                    }
                }
                Ok::<_, Error>(())
            },
        )?;
    }
    Ok(best)
}

fn in_rows<'c>(coding: &'c Coding, rows: Option<&[u32]>) -> Cow<'c, Coding> {
    rows.map_or(Cow::Borrowed(coding), |rows| Cow::Owned(coding.take(rows)))
}
