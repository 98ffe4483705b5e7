//! Whether a text is another way to write a value, or could be a value of its own.

use super::decoding::is_surely_misdecoded;
use super::distance::{differ_in_meaning, edits_within, folded};
use crate::rules::constants::{
    ALPHABETS, LEAST_LETTERS, LEAST_MIXED, LEAST_SWAPPED, LONG_WORD, LONGEST_LABEL, LONGEST_TEXT,
    SIGNS,
};

const VOWELS: &str = "aeiouy";

/// How a text stands to the one that was expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::rules) enum Likeness {
    /// They differ in white space, or in letter case that means nothing.
    Variant,
    /// It is the expected text, decoded wrongly.
    Misdecoded,
    /// One slip of the hand, of a kind that seldom gives a real word.
    Slip,
    /// One character differs, as it does between some real words.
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
    if a.len().max(b.len()) > LONGEST_TEXT || differ_in_meaning(&a, &b) {
        return Likeness::Unlike;
    }
    match edits_within(&a, &b, 1) {
        Some(_) => likeness_of_edit(&a, &b),
        None if has_one_wrong_key(&a, &b) => Likeness::Near,
        // Two edits part too many real values: "male" and "female", "North" and "South".
        None => Likeness::Unlike,
    }
}

/// Whether one character stands for another throughout, in less than half of the text.
fn has_one_wrong_key(a: &[char], b: &[char]) -> bool {
    let changes = Vec::from_iter(a.iter().zip(b).filter(|(a, b)| a != b));
    a.len() == b.len()
        && 2 * changes.len() < a.len()
        && changes.iter().all(|one| *one == changes[0])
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

/// Of two texts that are one edit apart.
fn likeness_of_edit(a: &[char], b: &[char]) -> Likeness {
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let ends = a[start..].iter().rev().zip(b[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let (head, tail) = (&b[..start], &b[b.len() - end..]);
    // What is left of them without their common start and end.
    let (written, expected) = (&a[start..a.len() - end], &b[start..b.len() - end]);
    let changed = || written.iter().chain(expected).copied();
    // The letters that both have just before it, and just after.
    let before = head.rsplit(|c| !c.is_alphabetic()).next().unwrap_or_default();
    let after = tail.split(|c| !c.is_alphabetic()).next().unwrap_or_default();
    let is_within_number =
        [head.last(), tail.first()].iter().all(|c| c.is_some_and(char::is_ascii_digit));
    if !changed().all(char::is_alphabetic) {
        let is_sign = changed().any(|c| SIGNS.contains(c)) && !changed().any(char::is_alphanumeric);
        return if is_sign { Likeness::Unlike } else { Likeness::Near };
    }
    let length = before.len() + expected.len() + after.len();
    let word = || before.iter().chain(after).copied().chain(changed());
    let is_code = ALPHABETS.iter().any(|letters| word().all(|c| letters.contains(c)));
    // As in "Plan B", "Type III" and "atypical".
    let is_label = length <= LONGEST_LABEL || is_code;
    let is_negation = before.is_empty() && changed().eq(['a']);
    if is_label && !is_within_number || is_negation {
        return Likeness::Unlike;
    }
    // The ends of a word carry meaning: "Austrian", "Christina", "macrocytic", "Iceland".
    let is_slip = match (written.len(), expected.len()) {
        _ if after.is_empty() => false,
        (2, 2) => length >= LEAST_SWAPPED,
        _ if length < LONG_WORD => false,
        (0, _) => true,
        (_, 0) => !before.is_empty(),
        // So does a vowel for a vowel: "nitrite", "Andersen".
        _ => before.len() > 1 && !changed().all(|c| VOWELS.contains(c)),
    };
    if is_slip { Likeness::Slip } else { Likeness::Near }
}
