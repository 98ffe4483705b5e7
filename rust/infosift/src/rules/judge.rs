//! Sorts a rule's exceptions into typos and other values, and says how likely each is an error.

use super::constants::{
    Belief, CLEAR_MAJORITY, ENOUGH_REPEATS, LEAST_VARIATION, OTHER_VALUES, TYPOS,
};
use super::groups::{Exception, Stratum};
use super::mixture::error_probabilities;
use super::table::WorkingColumn;
use super::text::is_near;

/// What to make of a value that is not its group's mode.
#[derive(Debug, Clone, Copy)]
pub(super) struct Judgement {
    /// That some cell of the rule is wrong.
    pub(super) probability: f64,
    /// Whether the value is new, and either spelled like the mode or of an odd form.
    pub(super) is_typo: bool,
    /// Whether other keys lead to this value, so that the key could be the wrong cell.
    pub(super) is_valid: bool,
    /// False for a value of an odd form in a group that is too mixed to say what it should be.
    pub(super) has_repair: bool,
}

impl Judgement {
    /// For a value that a stored rule allows, or does not.
    pub(super) fn stored(probability: f64) -> Self {
        Self { probability, is_typo: false, is_valid: true, has_repair: true }
    }
}

/// Typos and other wrong values have rates of their own, so each kind gets its own mixture.
pub(super) fn judge(
    target: &WorkingColumn<'_>,
    groups: &[Stratum],
    exceptions: &[Exception],
) -> Vec<(Exception, Judgement)> {
    let mut as_mode = vec![0; target.counts.len()];
    for group in groups.iter().filter(|group| group.agreeing > 1) {
        as_mode[group.mode as usize] += group.agreeing;
    }
    let usual_values = as_mode.iter().filter(|&&rows| rows > 0).count();
    let is_lone = |value: u32| target.count(value) == 1;
    let lone_values = exceptions.iter().filter(|exception| is_lone(exception.value)).count();
    let support = support(&as_mode, groups, exceptions);
    let majority = |exception: &Exception| {
        let group = groups[exception.group as usize];
        (f64::from(group.agreeing) / f64::from(group.rows - exception.rows) / CLEAR_MAJORITY)
            .min(1.0)
    };
    // A few exceptions are enough to void a rule whose target seldom varies anyway.
    let variation = (1.0 - target.agreement_by_chance()).max(LEAST_VARIATION);
    let doubtful_rate = OTHER_VALUES.doubtful_rate * variation;
    let other_values = Belief { doubtful_rate, ..OTHER_VALUES };
    let described = exceptions.iter().map(|&exception| {
        let Exception { group, value, rows } = exception;
        let mode = groups[group as usize].mode;
        let is_usual = 4 * u64::from(as_mode[value as usize]) > u64::from(target.count(value));
        let texts = target.label(value).zip(target.label(mode));
        let texts = texts.filter(|_| !is_usual && target.count(mode) / 2 >= target.count(value));
        let is_clear = majority(&exception) >= 1.0;
        let letters_per_edit = if is_clear { 2 } else { 4 };
        let is_near = texts.is_some_and(|(own, usual)| is_near(own, usual, letters_per_edit));
        let is_odd = target.is_malformed(value) && !target.is_malformed(mode);
        let misspelled = texts.filter(|_| is_near || is_odd);
        let chance = match misspelled {
            Some((_, usual)) => 1.0 / usual.len().clamp(2, 10) as f64,
            // Values that occur nowhere else come from a list that is at least as long as they are many.
            None if is_lone(value) && lone_values >= usual_values.max(2) => {
                1.0 / lone_values as f64
            }
            // The wrong value may be copied from another row, or picked from a list.
            None => (target.share(value) / (1.0 - target.share(mode)))
                .max(1.0 / (usual_values.max(2) - 1) as f64),
        };
        let is_valid = as_mode[value as usize] > 0 || target.count(value) > rows;
        let is_typo = misspelled.is_some();
        let has_repair = !is_typo || is_near || is_clear && groups[group as usize].agreeing > 1;
        (Judgement { probability: 0.0, is_typo, is_valid, has_repair }, (exception, chance))
    });
    let (mut judgements, chances): (Vec<_>, Vec<_>) = described.unzip();
    for (are_typos, prior) in [(false, other_values), (true, TYPOS)] {
        let all = judgements.iter_mut().zip(chances.iter().copied());
        let (judged, own): (Vec<_>, Vec<_>) = all.filter(|one| one.0.is_typo == are_typos).unzip();
        let probabilities = error_probabilities(groups, &own, prior);
        for ((judgement, own), probability) in judged.into_iter().zip(own).zip(probabilities) {
            let force = if are_typos { 1.0 } else { support * majority(&own.0).powi(2) };
            judgement.probability = probability * force;
        }
    }
    exceptions.iter().copied().zip(judgements).collect()
}

/// Any key seems to determine a target that is nearly constant. A rule shows that it is more than
/// that by the rows that repeat another mode than the commonest. From 0 to 1.
fn support(as_mode: &[u32], groups: &[Stratum], exceptions: &[Exception]) -> f64 {
    let commonest = (0..as_mode.len() as u32).max_by_key(|&value| as_mode[value as usize]);
    let others = groups.iter().filter(|group| Some(group.mode) != commonest);
    let repeats: f64 = others.map(|group| f64::from(group.agreeing.saturating_sub(1))).sum();
    let needed = (1 + exceptions.len()).min(ENOUGH_REPEATS) as f64;
    repeats.powi(2) / (repeats.powi(2) + needed.powi(2))
}
