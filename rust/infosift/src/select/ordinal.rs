//! Decides whether an ordinal target is a scale or a set of classes.

use super::boosting::Boosting;
use super::constants::{SHARE_KEPT_BY_ORDER, STRONG_EVIDENCE};
use super::search::Coverage;

/// Searches on the reading under which single columns tell more. If they tell too little to
/// decide, it searches on both, and the terms decide.
pub(super) fn choose_reading<'a>(
    classes: Boosting<'a>,
    numbers: Boosting<'a>,
    search: impl Fn(Boosting<'a>) -> (Boosting<'a>, Coverage),
) -> (Boosting<'a>, Coverage) {
    let (units, tries) = (numbers.sum.residuals.units(), (numbers.relevance.len() as f64).ln());
    // A normal link that explains the share r of numbers has χ² = n r / (1 − r) on their classes.
    let on_classes = |support: f64| support / (1.0 - 2.0 * support / units).max(0.01);
    let by_order = total(numbers.relevance.iter().map(|&s| on_classes(s.max(0.0)) - tries));
    let by_labels = total(classes.relevance.iter().map(|s| SHARE_KEPT_BY_ORDER * (s - tries)));
    if by_order.max(by_labels) >= total([2.0 * STRONG_EVIDENCE]) {
        return search(if by_order >= by_labels { numbers } else { classes });
    }
    let [numbers, classes] = [numbers, classes].map(search);
    let evidence = |found: &(Boosting<'_>, _)| total(found.0.evidence.iter().copied());
    let proven_size = numbers.1.proven_size.min(classes.1.proven_size);
    let is_in_time = numbers.1.is_in_time && classes.1.is_in_time;
    let (better, coverage) =
        if evidence(&numbers) >= evidence(&classes) { numbers } else { classes };
    (better, Coverage { proven_size, is_in_time, ..coverage })
}

/// On a log scale, so that one strong column does not outvote several weak ones.
fn total(evidence: impl IntoIterator<Item = f64>) -> f64 {
    evidence.into_iter().map(|evidence| evidence.max(0.0).ln_1p()).sum()
}
