//! Whether a text is another way to write a value, or could be a value of its own.

use super::distance::{LONGEST, differ_in_meaning, edits_within, folded};
use super::form::is_surely_misdecoded;

/// Letter case may carry meaning in a word with fewer different letters, as in "Mg" and "aabb".
const LEAST_LETTERS: usize = 3;
/// It may also in a word of mixed case that is shorter than this, as in "mWh".
const LEAST_MIXED: usize = 5;
/// One letter often parts two real words that are shorter than this, as "Marin" and "Marion".
const LONG_WORD: usize = 7;
/// A swap of neighbours seldom gives a real word from this length.
const LEAST_SWAPPED: usize = 4;
const LETTERS_PER_EDIT: usize = 4;
const MOST_EDITS: usize = 8;

/// How a text stands to the one that was expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::rules) enum Likeness {
    /// They differ in white space, or in letter case that means nothing.
    Variant,
    /// It is the expected text, decoded wrongly.
    Misdecoded,
    /// One slip of the hand, of a kind that seldom gives a real word.
    Slip,
    /// A few characters differ, as they do between some real words.
    Near,
    Unlike,
}

pub(in crate::rules) fn likeness(text: &str, expected: &str) -> Likeness {
    if is_surely_misdecoded(text, expected) {
        return Likeness::Misdecoded;
    }
    let [text, expected] =
        [text, expected].map(|one| Vec::from_iter(one.split_whitespace()).join(" "));
    let (a, b) = (folded(&text), folded(&expected));
    if a == b {
        let is_same = text == expected || case_means_nothing(&text, &expected);
        return if is_same { Likeness::Variant } else { Likeness::Unlike };
    }
    if a.len().max(b.len()) > LONGEST || differ_in_meaning(&a, &b) {
        return Likeness::Unlike;
    }
    match edits_within(&a, &b, (b.len() / LETTERS_PER_EDIT).clamp(1, MOST_EDITS)) {
        Some(edits) => Difference::between(&a, &b).likeness(edits),
        None => Likeness::Unlike,
    }
}

fn case_means_nothing(a: &str, b: &str) -> bool {
    let words = |text| str::split(text, |c: char| !c.is_alphanumeric());
    let changed = Vec::from_iter(words(a).zip(words(b)).filter(|(a, b)| a != b));
    let is_plain = |word: &str| {
        !word.chars().skip(1).any(char::is_uppercase) || !word.chars().any(char::is_lowercase)
    };
    let is_word = |word: &str| {
        let mut letters = folded(word);
        letters.sort_unstable();
        letters.dedup();
        letters.len() >= LEAST_LETTERS && letters.iter().all(|c| c.is_alphabetic())
    };
    let is_free = |&(a, b): &(&str, &str)| {
        is_plain(a) && is_plain(b) || is_word(a) && a.chars().count() >= LEAST_MIXED
    };
    changed.iter().any(|(word, _)| is_word(word)) && changed.iter().all(is_free)
}

/// What is left of two texts without their common start and end.
struct Difference<'a> {
    written: &'a [char],
    expected: &'a [char],
    /// The letters that both have just before it, and just after.
    before: &'a [char],
    after: &'a [char],
}

impl<'a> Difference<'a> {
    fn between(a: &'a [char], b: &'a [char]) -> Self {
        let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let ends = a[start..].iter().rev().zip(b[start..].iter().rev());
        let end = ends.take_while(|(a, b)| a == b).count();
        let (head, tail) = (&b[..start], &b[b.len() - end..]);
        Self {
            written: &a[start..a.len() - end],
            expected: &b[start..b.len() - end],
            before: head.rsplit(|c| !c.is_alphabetic()).next().unwrap_or_default(),
            after: tail.split(|c| !c.is_alphabetic()).next().unwrap_or_default(),
        }
    }

    fn likeness(&self, edits: usize) -> Likeness {
        let Self { written, expected, before, after } = *self;
        let changed = || written.iter().chain(expected);
        let length = before.len() + expected.len() + after.len();
        let is_letters = changed().all(|c| c.is_alphabetic());
        // "A-" and "A", "<5" and "5"
        let is_sign = changed().all(|c| !c.is_alphanumeric())
            && changed().any(|&c| "+-−<>=≤≥*#%".contains(c));
        // "Type I" and "Type II", "Plan B" and "Plan C"
        let is_label = is_letters
            && (length <= 1 || changed().chain(before).chain(after).all(|&c| "ivx".contains(c)));
        // "male" and "female", "hypotension" and "hypertension", "absent" and "present"
        let is_other_part =
            is_letters && edits > 1 && written.len().max(expected.len()) <= edits + 1;
        // "typical" and "atypical"
        let is_prefix = is_letters && before.is_empty() && [written, expected].concat() == ['a'];
        if is_sign || is_label || is_other_part || is_prefix {
            return Likeness::Unlike;
        }
        let is_swap = written.len() == 2 && expected.len() == 2;
        let is_inside = !before.is_empty() && !after.is_empty();
        let is_telling =
            if is_swap { length >= LEAST_SWAPPED } else { is_inside && length >= LONG_WORD };
        if edits == 1 && is_letters && is_telling { Likeness::Slip } else { Likeness::Near }
    }
}
