//! Decides whether an ordinal target is a scale or a set of classes.

use super::boosting::Boosting;
use super::constants::{SHARE_KEPT_BY_ORDER, STRONG_EVIDENCE};

/// The reading under which single columns tell more. If they tell too little to decide, both are
/// searched, and the terms decide.
pub(super) fn likely_readings<'a>(
    classes: Boosting<'a>,
    numbers: Boosting<'a>,
) -> Vec<Boosting<'a>> {
    let (units, tries) = (numbers.sum.residuals.units(), (numbers.relevance.len() as f64).ln());
    // A normal link that explains the share r of numbers has χ² = n r / (1 − r) on their classes.
    let on_classes = |support: f64| support / (1.0 - 2.0 * support / units).max(0.01);
    let by_order =
        total_evidence(numbers.relevance.iter().map(|&s| on_classes(s.max(0.0)) - tries));
    let by_labels =
        total_evidence(classes.relevance.iter().map(|s| SHARE_KEPT_BY_ORDER * (s - tries)));
    if by_order.max(by_labels) < total_evidence([2.0 * STRONG_EVIDENCE]) {
        return vec![numbers, classes];
    }
    vec![if by_order >= by_labels { numbers } else { classes }]
}

/// On a log scale, so that one strong column does not outvote several weak ones.
pub(super) fn total_evidence(evidence: impl IntoIterator<Item = f64>) -> f64 {
    evidence.into_iter().map(|evidence| evidence.max(0.0).ln_1p()).sum()
}
