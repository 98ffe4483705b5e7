//! Decides whether an ordinal target is a scale or a set of classes.

use super::boosting::{Boosting, Choice};
use super::constants::{SHARE_KEPT_BY_ORDER, STRONG_EVIDENCE};

/// Selects on the reading under which single columns tell more. If they tell too little to
/// decide, it selects on both, and the terms decide.
pub(super) fn choose_reading<'a>(
    classes: Boosting<'a>,
    numbers: Boosting<'a>,
    choose: impl Fn(Boosting<'a>) -> Choice,
) -> Choice {
    let (units, tries) = (numbers.residuals.units(), (numbers.relevance.len() as f64).ln());
    // A normal link that explains the share r of numbers has χ² = n r / (1 − r) on their classes.
    let on_classes = |support: f64| support / (1.0 - 2.0 * support / units).max(0.01);
    let by_order = total(numbers.relevance.iter().map(|&s| on_classes(s.max(0.0)) - tries));
    let by_labels = total(classes.relevance.iter().map(|s| SHARE_KEPT_BY_ORDER * (s - tries)));
    if by_order.max(by_labels) >= total([2.0 * STRONG_EVIDENCE]) {
        return choose(if by_order >= by_labels { numbers } else { classes });
    }
    let [numbers, classes] = [numbers, classes].map(choose);
    let evidence = |choice: &Choice| total(choice.terms.iter().map(|term| term.evidence));
    let proven_size = numbers.proven_size.min(classes.proven_size);
    let better = if evidence(&numbers) >= evidence(&classes) { numbers } else { classes };
    Choice { proven_size, ..better }
}

/// On a log scale, so that one strong column does not outvote several weak ones.
fn total(evidence: impl IntoIterator<Item = f64>) -> f64 {
    evidence.into_iter().map(|evidence| evidence.max(0.0).ln_1p()).sum()
}
