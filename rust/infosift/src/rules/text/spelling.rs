//! Rare values that are spelled like common ones.
//!
//! In a column of codes every value has near neighbours, and in one of words few do. The common
//! values show which kind a column is, and so how many of its rare values would be near by chance.

use std::cmp::Reverse;
use std::collections::HashMap;

use rayon::prelude::*;

use super::distance::{differ_in_meaning, edits_within, folded};
use super::likeness::{Likeness, likeness};
use super::patterns::Value;
use crate::base::{Control, Error};
use crate::math::mix;
use crate::rules::constants::{
    COMMON_WORD, COMMONER, COMPARISONS_PER_ROW, CROWD, CROWDED_ODDS, FEW_LABELS, LEAST_COMPARISONS,
    LONGEST_TEXT, MOST_COMMON_WORDS, MOST_EDITS, MOST_OPTIONS, RECURRING, RECURRING_AMONG_FEW,
    WORD_CROWD,
};
use crate::rules::table::WorkingColumn;

struct Word {
    code: u32,
    rows: u32,
    chars: Vec<char>,
    /// A bit for each character. One edit changes at most two.
    signature: u64,
}

/// Of texts that come with their codes and rows. Commonest first.
fn words_of<'a>(texts: impl Iterator<Item = (u32, (&'a str, u32))>) -> Vec<Word> {
    let mut texts = Vec::from_iter(texts);
    texts.sort_unstable_by_key(|&(code, (text, rows))| (Reverse(rows), text, code));
    let words = texts.into_iter().map(|(code, (text, rows))| {
        let chars = folded(text);
        let signature = chars.iter().fold(0, |bits, &c| bits | 1 << (c as u32 % 64));
        Word { code, rows, chars, signature }
    });
    words.collect()
}

/// The commoner words that are nearest to one word, and how near.
struct Neighbours {
    edits: usize,
    words: Vec<usize>,
}

/// For each code of a column of text, the codes that it may be a slip for, each with the odds of
/// that by the column alone.
pub(in crate::rules) fn near_spellings(
    column: &WorkingColumn<'_>,
    control: &Control,
) -> Result<Vec<Vec<(u32, f64)>>, Error> {
    // Cells that were set aside count too, as they show how often slips are made.
    let texts = column.labels.iter().map(String::as_str).zip(column.given_counts.iter().copied());
    let is_word = |text: &str| text.len() <= LONGEST_TEXT && !text.trim().is_empty();
    let words = words_of((0..).zip(texts).filter(|&(_, (text, rows))| rows > 0 && is_word(text)));
    let budget = LEAST_COMPARISONS.max(COMPARISONS_PER_ROW * column.codes.len());
    let common =
        words.partition_point(|word| word.rows >= COMMONER).min(budget / words.len().max(1));
    let neighbours = (0..words.len()).into_par_iter().map(|position| {
        control.check().map(|()| nearest(&words[position], &words[..common.min(position)]))
    });
    let mut neighbours = neighbours.collect::<Result<Vec<_>, _>>()?;
    add_reorderings(&words, common, &mut neighbours);
    let in_crowd = in_crowds(&words, &neighbours, CROWD);
    let is_slip_for = |word: &Word, other: usize| words[other].rows / COMMONER >= word.rows;

    // The other values that fill the first nine tenths of the rows are taken to be right.
    let others = (0..words.len()).filter(|&at| !in_crowd[at]);
    let mut rows_left = others.clone().map(|at| f64::from(words[at].rows)).sum::<f64>() * 0.9;
    let (usual, rare): (Vec<_>, Vec<_>) = (0..words.len()).partition(|&at| {
        let is_usual = at < common && rows_left > 0.0 && !in_crowd[at];
        rows_left -= if is_usual { f64::from(words[at].rows) } else { 0.0 };
        is_usual
    });
    let is_near = |at: &&usize| !neighbours[**at].words.is_empty();
    let near_within = |some: &[usize], edits: usize| {
        some.iter().filter(is_near).filter(|&&at| neighbours[at].edits <= edits).count() as f64
    };
    let [usual_near, rare_near]: [[f64; MOST_EDITS + 1]; 2] =
        [&usual, &rare].map(|some| std::array::from_fn(|edits| near_within(some, edits)));
    let slips = rare.iter().filter(is_near);
    let variety: f64 = slips.map(|&at| if words[at].rows == 1 { 1.0 } else { 0.2 }).sum();
    let (usual, rare) = (usual.len(), rare.len() as f64);
    let are_crowded = 2.0 * in_crowd.iter().filter(|&&is_in| is_in).count() as f64 >= rare;

    let mut spellings = vec![Vec::new(); column.labels.len()];
    for ((word, near), in_crowd) in words.iter().zip(&neighbours).zip(in_crowd) {
        let options = Vec::from_iter(near.words.iter().filter(|&&other| is_slip_for(word, other)));
        let Some(&&first) = options.first() else { continue };
        let closeness = (near.edits as f64).max(0.1) / words[first].chars.len().max(2) as f64;
        // Each word was compared with those before it, which is half of the others on average.
        let chance = ((2.0 * usual_near[near.edits] + closeness) / (usual as f64 + 1.0)).min(0.99);
        let chance = chance.max(closeness * closeness);
        let found = rare_near[near.edits].max(1.0);
        let by_chance = (rare - found + 1.0).max(1.0) * chance / (1.0 - chance);
        // Slips scatter over many spellings, most made once, so one that repeats needs company.
        let scatter = (variety.max(1.0) / f64::from(word.rows)).min(1.0).powi(3);
        // Unless it seldom gives a real word: a stuck key or a faulty source makes it each time.
        let texts = [word, &words[first]].map(|one| &column.labels[one.code as usize]);
        let share = f64::from(word.rows) / f64::from(words[first].rows);
        let recurs = scatter < 1.0
            && match likeness(texts[0], texts[1]) {
                Likeness::Variant => true,
                Likeness::Slip => share <= RECURRING,
                Likeness::Near => words.len() <= FEW_LABELS && share <= RECURRING_AMONG_FEW,
                Likeness::Misdecoded | Likeness::Unlike => false,
            };
        let scatter = if in_crowd || recurs { 1.0 } else { scatter };
        // The denser the column, the less sure this estimate, so the odds shrink with it.
        let odds = (found / by_chance - 1.0).max(0.01) * scatter * (1.0 - chance).powi(2);
        let odds = if in_crowd && are_crowded { odds.max(CROWDED_ODDS) } else { odds };
        let options = options.iter().map(|&&at| (words[at].code, f64::from(words[at].rows)));
        let all: f64 = options.clone().map(|(_, rows)| rows).sum();
        spellings[word.code as usize].extend(options.map(|(code, rows)| (code, odds * rows / all)));
    }
    Ok(spellings)
}

/// In a column of names or free text, each value with a slip for a word that is often mistyped,
/// and the text that it should be. Such values seldom repeat, but their words do.
pub(super) fn misspelled_words(values: &[Value<'_>]) -> Vec<(usize, String)> {
    fn parts(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphabetic()).filter(|part| part.len() > 2)
    }
    let is_phrase = |text: &str| text.len() <= LONGEST_TEXT && text.contains(' ');
    let phrases = || values.iter().filter(|value| is_phrase(value.text));
    let mut counts = HashMap::<&str, u32>::new();
    for part in phrases().flat_map(|value| parts(value.text)) {
        *counts.entry(part).or_default() += 1;
    }
    let counts = Vec::from_iter(counts);
    let words = words_of((0..).zip(counts.iter().copied()));
    let common = words.partition_point(|word| word.rows >= COMMON_WORD).min(MOST_COMMON_WORDS);
    // An ending makes another word of it.
    let is_slip = |word: &Word, other: &Word| {
        word.rows == 1
            && other.chars.len() > 3
            && !word.chars.starts_with(&other.chars)
            && !other.chars.starts_with(&word.chars)
    };
    let neighbours = Vec::from_iter(words.iter().map(|word| {
        let mut near = nearest(word, &words[..if word.rows == 1 { common } else { 0 }]);
        near.words.retain(|&other| is_slip(word, &words[other]));
        near
    }));
    let in_crowd = in_crowds(&words, &neighbours, WORD_CROWD);
    let text = |at: usize| counts[words[at].code as usize].0;
    let slips = (0..words.len()).filter(|&at| in_crowd[at]);
    let slips =
        HashMap::<_, _>::from_iter(slips.map(|at| (text(at), text(neighbours[at].words[0]))));
    let mended = |&Value { code, text, .. }: &Value<'_>| {
        let (slip, right) = parts(text).find_map(|part| Some((part, *slips.get(part)?)))?;
        let start = slip.as_ptr() as usize - text.as_ptr() as usize;
        Some((code, [&text[..start], right, &text[start + slip.len()..]].concat()))
    };
    phrases().filter(|_| !slips.is_empty()).filter_map(mended).collect()
}

/// Marks the slips for values that are often mistyped. Codes differ from each other by one character
/// too, but seldom in length or order. A value that is far commoner than those slips is its own.
fn in_crowds(words: &[Word], neighbours: &[Neighbours], least: usize) -> Vec<bool> {
    let original = |at: usize| {
        let first = *neighbours[at].words.first().filter(|_| neighbours[at].edits == 1)?;
        let (a, b) = (&words[at].chars, &words[first].chars);
        let is_replaced =
            a.len() == b.len() && a.iter().zip(b).filter(|(a, b)| a != b).count() == 1;
        (words[first].rows / COMMONER >= words[at].rows && !is_replaced).then_some(first)
    };
    let mut crowds = HashMap::<usize, Vec<u32>>::new();
    for (at, first) in (0..words.len()).filter_map(|at| Some((at, original(at)?))) {
        crowds.entry(first).or_default().push(words[at].rows);
    }
    let is_member = |at: usize| {
        let crowd = original(at).map(|first| &crowds[&first]);
        crowd.is_some_and(|rows| rows.len() >= least && words[at].rows <= COMMONER * (rows[2] + 1))
    };
    (0..words.len()).map(is_member).collect()
}

/// The same words in another order count as one edit: "Foods, North Star". Numbers do not.
fn add_reorderings(words: &[Word], common: usize, neighbours: &mut [Neighbours]) {
    let bag = |word: &Word| {
        let parts = word.chars.split(|c| " ,".contains(*c)).filter(|part| !part.is_empty());
        let hash = |part: &[char]| part.iter().fold(1, |hash, &c| mix(hash ^ u64::from(c)));
        let are_words = parts.clone().all(|part| part.len() > 1 && !part[0].is_numeric());
        (are_words && parts.clone().count() > 1).then(|| parts.map(hash).fold(0, u64::wrapping_add))
    };
    let firsts = (0..common).rev().filter_map(|at| Some((bag(&words[at])?, at)));
    let firsts = HashMap::<_, _>::from_iter(firsts);
    for (at, near) in neighbours.iter_mut().enumerate().filter(|_| !firsts.is_empty()) {
        let first = bag(&words[at]).and_then(|bag| firsts.get(&bag));
        if let Some(&first) = first.filter(|&&first| first < at && near.words.is_empty()) {
            *near = Neighbours { edits: 1, words: vec![first] };
        }
    }
}

fn nearest(word: &Word, others: &[Word]) -> Neighbours {
    let mut near = Neighbours { edits: (word.chars.len() / 4).clamp(1, MOST_EDITS), words: vec![] };
    for (position, other) in others.iter().enumerate() {
        if (word.signature ^ other.signature).count_ones() as usize > 2 * near.edits
            || word.chars.len().abs_diff(other.chars.len()) > near.edits
        {
            continue;
        }
        let Some(edits) = edits_within(&word.chars, &other.chars, near.edits) else { continue };
        if 2 * edits > word.chars.len().max(other.chars.len())
            || differ_in_meaning(&word.chars, &other.chars)
        {
            continue;
        }
        if edits < near.edits {
            near = Neighbours { edits, words: Vec::new() };
        }
        if near.words.len() < MOST_OPTIONS {
            near.words.push(position);
        }
    }
    near
}
