//! Rare values that are spelled like common ones.
//!
//! In a column of codes every value has near neighbours, and in one of words few do. The common
//! values show which kind a column is, and so how many of its rare values would be near by chance.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::distance::{LONGEST, differ_in_meaning, edits_within, folded};
use crate::base::{Control, Error};
use crate::rules::table::{MISSING, WorkingColumn};

/// The right spelling is at least this many times as common as a slip for it.
const COMMONER: u32 = 3;
const MOST_EDITS: usize = 3;
/// Values are compared with as many of the commonest as keeps the work linear in the rows.
const COMPARISONS_PER_ROW: usize = 50;
const LEAST_COMPARISONS: usize = 2_000_000;
const MOST_OPTIONS: usize = 8;

/// A value that a rarer one may be a slip for.
#[derive(Debug, Clone, Copy)]
pub(in crate::rules) struct NearSpelling {
    pub(in crate::rules) common: u32,
    /// That it is, by the column alone.
    pub(in crate::rules) odds: f64,
}

struct Word {
    code: u32,
    rows: u32,
    chars: Vec<char>,
    /// A bit for each character. One edit changes at most two.
    signature: u64,
}

/// The commoner words that are nearest to one word, and how near.
#[derive(Default)]
struct Neighbours {
    edits: usize,
    words: Vec<usize>,
}

/// For each code of a column of text, the values that it may be a slip for.
pub(in crate::rules) fn near_spellings(
    column: &WorkingColumn<'_>,
    control: &Control,
) -> Result<Vec<Vec<NearSpelling>>, Error> {
    let words = words_of(column);
    let budget = LEAST_COMPARISONS.max(COMPARISONS_PER_ROW * column.codes.len());
    let common =
        words.partition_point(|word| word.rows >= COMMONER).min(budget / words.len().max(1));
    let neighbours = (0..words.len()).into_par_iter().map(|position| {
        control.check().map(|()| nearest(&words[position], &words[..common.min(position)]))
    });
    let neighbours = neighbours.collect::<Result<Vec<_>, _>>()?;
    let is_slip_for = |word: &Word, other: usize| words[other].rows / COMMONER >= word.rows;

    // Values that fill the first nine tenths of the rows are taken to be right.
    let mut rows_left = words.iter().map(|word| f64::from(word.rows)).sum::<f64>() * 0.9;
    let usual = words[..common].iter().take_while(|word| {
        let is_needed = rows_left > 0.0;
        rows_left -= f64::from(word.rows);
        is_needed
    });
    let usual = usual.count();
    let near_within = |range: &[Neighbours], edits: usize| {
        range.iter().filter(|near| !near.words.is_empty() && near.edits <= edits).count() as f64
    };
    let (usual_near, rare_near): (Vec<_>, Vec<_>) = (0..=MOST_EDITS)
        .map(|edits| {
            (near_within(&neighbours[..usual], edits), near_within(&neighbours[usual..], edits))
        })
        .unzip();
    let rare = (words.len() - usual) as f64;
    let slips =
        words.iter().zip(&neighbours).skip(usual).filter(|(_, near)| !near.words.is_empty());
    let variety: f64 = slips.map(|(word, _)| if word.rows == 1 { 1.0 } else { 0.2 }).sum();

    let mut spellings = vec![Vec::new(); column.given.labels.len()];
    for (word, near) in words.iter().zip(&neighbours) {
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
        // The denser the column, the less sure this estimate, so the odds shrink with it.
        let odds = (found / by_chance - 1.0).max(0.01) * scatter * (1.0 - chance).powi(2);
        let rows: f64 = options.iter().map(|&&other| f64::from(words[other].rows)).sum();
        spellings[word.code as usize] =
            Vec::from_iter(options.iter().map(|&&other| NearSpelling {
                common: words[other].code,
                odds: odds * f64::from(words[other].rows) / rows,
            }));
    }
    Ok(spellings)
}

/// Commonest first. Cells that were set aside count too, as they show how often slips are made.
fn words_of(column: &WorkingColumn<'_>) -> Vec<Word> {
    let labels = column.given.labels;
    let mut counts = vec![0; labels.len()];
    for &code in column.given.codes.iter().filter(|&&code| code != MISSING && !labels.is_empty()) {
        counts[code as usize] += 1;
    }
    if counts.iter().all(|&rows| rows < COMMONER) {
        return Vec::new();
    }
    let words = labels.iter().zip(counts).enumerate().filter(|(_, (label, rows))| {
        *rows > 0 && label.len() <= LONGEST && !label.trim().is_empty()
    });
    let mut words = Vec::from_iter(words.map(|(code, (label, rows))| {
        let chars = folded(label);
        let signature = chars.iter().fold(0, |bits, &c| bits | 1 << (c as u32 % 64));
        Word { code: code as u32, rows, chars, signature }
    }));
    words.sort_by_key(|word| (Reverse(word.rows), &labels[word.code as usize]));
    words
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
