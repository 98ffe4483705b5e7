//! How far apart two spellings are.

use super::units::Quantity;
use crate::rules::constants::{LONGEST_TEXT, MOST_COUNTED_EDITS};

/// Texts shorter than this are compared without allocating.
const SHORT: usize = 16;

/// The characters in lower case, since a change of case counts as no edit.
pub(super) fn folded(text: &str) -> Vec<char> {
    text.trim().chars().flat_map(char::to_lowercase).collect()
}

/// Whether one text could be a slip for the other: at most one edit for so many letters.
pub(in crate::rules) fn is_near(a: &str, b: &str, letters_per_edit: usize) -> bool {
    if a.len().max(b.len()) > LONGEST_TEXT {
        return false;
    }
    let (a, b) = (folded(a), folded(b));
    let most = (a.len().max(b.len()) / letters_per_edit).min(MOST_COUNTED_EDITS);
    edits_within(&a, &b, most).is_some() && !differ_in_meaning(&a, &b)
}

/// Whether two texts mean different things, however alike they look.
pub(super) fn differ_in_meaning(a: &[char], b: &[char]) -> bool {
    let texts = [a, b].map(String::from_iter);
    let quantities = Quantity::parse(&texts[0]).zip(Quantity::parse(&texts[1]));
    differ_in_digits_alone(a, b) || quantities.is_some_and(|(a, b)| a.is_unlike(&b))
}

/// "Room 12" is no slip for "Room 13", nor "-1.5" for "15".
fn differ_in_digits_alone(a: &[char], b: &[char]) -> bool {
    fn rest(text: &[char]) -> impl Iterator<Item = &char> {
        text.iter().filter(|c| !c.is_ascii_digit() && !matches!(c, '.' | '-'))
    }
    fn digits(text: &[char]) -> impl Iterator<Item = &char> {
        text.iter().filter(|c| c.is_ascii_digit())
    }
    let is_number = |text: &[char]| rest(text).next().is_none();
    a != b && rest(a).eq(rest(b)) && (is_number(a) || digits(a).ne(digits(b)))
}

/// The fewest insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`
/// (the optimal string alignment distance), unless that is over `most`.
pub(in crate::rules) fn edits_within(a: &[char], b: &[char], most: usize) -> Option<usize> {
    if a.len().abs_diff(b.len()) > most {
        return None;
    }
    let width = b.len() + 1;
    let (mut on_stack, mut on_heap) = ([most + 1; 3 * SHORT], Vec::new());
    let table = if width <= SHORT {
        &mut on_stack[..]
    } else {
        on_heap.resize(3 * width, most + 1);
        &mut on_heap[..]
    };
    (0..width).for_each(|j| table[j] = j);
    for i in 1..=a.len() {
        let [now, last, before] = [i, i + 2, i + 1].map(|line| line % 3 * width);
        // A path that strays more than `most` from the diagonal costs more than that.
        let (first, end) = (i.saturating_sub(most).max(1), (i + most).min(b.len()));
        table[now + first - 1] = if first == 1 { i } else { most + 1 };
        for j in first..=end {
            let mut cost = (table[last + j - 1] + usize::from(a[i - 1] != b[j - 1]))
                .min(table[last + j].min(table[now + j - 1]) + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                cost = cost.min(table[before + j - 2] + 1);
            }
            table[now + j] = cost;
        }
        if table[now + first - 1..=now + end].iter().all(|&cost| cost > most) {
            return None;
        }
    }
    Some(table[a.len() % 3 * width + b.len()]).filter(|&edits| edits <= most)
}
