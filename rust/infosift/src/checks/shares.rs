//! How many rows may break a check: in the good table's own stretches, and so in a batch.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use super::constants::{
    DRIFT, DRIFT_ERRORS, LOOSEST_SHARE, MARGIN, PARTS, SHORTEST_WINDOW, STANDARD_ERRORS,
    WINDOW_EVIDENCE, WINDOWS,
};

/// Of the rows that were tested, how many broke the test.
#[derive(Debug, Clone, Copy)]
pub(super) struct Proportion {
    pub(super) broken: usize,
    pub(super) tested: usize,
}

impl Proportion {
    pub(super) fn of(marks: &[Option<bool>]) -> Self {
        let count =
            |wanted| marks.iter().map(|&mark| u32::from(mark == wanted)).sum::<u32>() as usize;
        Self { broken: count(Some(true)), tested: marks.len() - count(None) }
    }

    fn share(self) -> f64 {
        self.broken as f64 / self.tested.max(1) as f64
    }

    /// Of its [`angle`].
    fn standard_error(self) -> f64 {
        0.5 / (self.tested as f64).sqrt()
    }

    /// Minus the logarithm of Chernoff's bound on the chance of so many, at this true share.
    pub(super) fn evidence_against(self, share: f64) -> f64 {
        let (broken, tested) = (self.broken as f64, self.tested as f64);
        let term = |rows: f64, expected: f64| match rows > 0.0 {
            true => rows * (rows / expected).ln(),
            false => 0.0,
        };
        match broken > tested * share {
            true => term(broken, tested * share) + term(tested - broken, tested * (1.0 - share)),
            false => 0.0,
        }
    }

    /// The least true share at which a stretch of the good table is no surprise.
    fn least_share(self) -> f64 {
        let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
            middle if self.evidence_against(middle) > WINDOW_EVIDENCE => (middle, high),
            middle => (low, middle),
        };
        (0..16).fold((0.0, self.share()), halve).0
    }
}

/// On this scale, the standard error of a share is the same at any share.
fn angle(share: f64) -> f64 {
    share.sqrt().asin()
}

/// Whether the share of marked rows differs between earlier and later parts of the table.
pub(super) fn drifts(marks: &[Option<bool>]) -> bool {
    let whole = angle(Proportion::of(marks).share());
    let mut parts = marks.chunks(marks.len().div_ceil(PARTS)).map(Proportion::of);
    parts.any(|part| {
        (angle(part.share()) - whole).abs() > DRIFT_ERRORS * part.standard_error() + MARGIN
    })
}

/// Stretches of every length, which stand for batches. The first and last rows are in some of each.
fn windows(rows: usize) -> impl Iterator<Item = Range<usize>> {
    let lengths = (1..).map(move |halvings| rows >> halvings);
    lengths.take_while(|&length| length >= SHORTEST_WINDOW).flat_map(move |length| {
        let count = (rows / length).min(WINDOWS);
        let starts = (0..count).map(move |at| at * (rows - length) / (count - 1));
        starts.map(move |start| start..start + length)
    })
}

/// The share that a check should allow, given its count in the `whole` of a good table and in any
/// stretch of the `rows`. `None` if the stretches differ so much that no share would do.
pub(super) fn validated_share(
    whole: Proportion,
    rows: usize,
    count_in: impl FnMut(Range<usize>) -> Proportion,
) -> Option<f64> {
    let worst =
        windows(rows).map(count_in).map(Proportion::least_share).fold(whole.share(), f64::max);
    let drift = DRIFT * (angle(worst) - angle(whole.share()));
    let error = STANDARD_ERRORS * whole.standard_error();
    let share = (angle(whole.share()) + drift + error + MARGIN).min(FRAC_PI_2).sin().powi(2);
    (share <= LOOSEST_SHARE).then_some((share * 100.0).ceil() / 100.0)
}

/// [`validated_share`] for a test that judges each row by itself.
pub(super) fn share_of_marks(marks: &[Option<bool>]) -> Option<f64> {
    validated_share(Proportion::of(marks), marks.len(), |window| Proportion::of(&marks[window]))
}
