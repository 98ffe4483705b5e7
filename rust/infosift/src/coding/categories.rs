//! A code for each distinct value, in the order of the values.

use super::codes::{CodeVec, Coding};
use super::values::{Values, Wide, signed_key};
use crate::math::{Order, sort_key};
use crate::simd::vectorised;
use crate::table::{Code, every_code_occurs};

/// Four times the codes that a byte holds, so that a look-up seldom needs a second try.
const SLOTS: usize = 1024;

/// The codes of values that are all present, unless more than `most` are distinct.
pub(super) fn categories(values: &Values<'_>, most: usize) -> Option<Coding> {
    let small = match values {
        Values::I64(values) => of_close_integers(values),
        Values::I32(values) => of_close_integers(values),
        Values::I8(values) => of_close_integers(values),
        Values::U32(values) => of_close_integers(values),
        Values::U8(values) => of_close_integers(values),
        _ => None,
    };
    if let Some(coding) = small {
        return (coding.levels <= most).then_some(coding);
    }
    match values.wide() {
        Wide::Float(values) => of_keys(values.iter().map(|&value| sort_key(value)), most),
        Wide::Signed(values) => of_keys(values.iter().copied().map(signed_key), most),
        Wide::Unsigned(values) => of_keys(values.iter().copied(), most),
    }
}

/// A code for each distinct key, unless more than `most` are distinct.
pub(super) fn of_keys(
    keys: impl ExactSizeIterator<Item = u64> + Clone,
    most: usize,
) -> Option<Coding> {
    let few = by_hashing(keys.clone(), most.min(255));
    few.or_else(|| (most > 255).then(|| of_many(keys)).filter(|coding| coding.levels <= most))
}

fn by_hashing(keys: impl ExactSizeIterator<Item = u64>, most: usize) -> Option<Coding> {
    let (mut slots, mut distinct) = ([None::<u8>; SLOTS], Vec::new());
    let mut codes = Vec::with_capacity(keys.len());
    for key in keys {
        let hash = (key ^ key >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut slot = (hash >> (64 - SLOTS.ilog2())) as usize;
        while slots[slot].is_some_and(|code| distinct[usize::from(code)] != key) {
            slot = (slot + 1) % SLOTS;
        }
        if slots[slot].is_none() && distinct.len() == most {
            return None;
        }
        codes.push(*slots[slot].get_or_insert_with(|| {
            distinct.push(key);
            (distinct.len() - 1) as u8
        }));
    }
    let ranks = Vec::from_iter(distinct.iter().map(|a| distinct.iter().filter(|&b| b < a).count()));
    Some(Coding::new(ranks.len(), codes.into_iter().map(|code| ranks[usize::from(code)])))
}

/// A table over the span of the keys spares the sort, where that span is short.
pub(super) fn is_short(span: u64, rows: usize) -> bool {
    span <= 8 * rows as u64
}

/// Of keys from 0 to below `span`.
pub(super) fn by_table(keys: impl Iterator<Item = u64> + Clone, span: u64) -> Coding {
    let (mut code_of, mut levels) = (vec![0_u32; span as usize], 0);
    keys.clone().for_each(|key| code_of[key as usize] = 1);
    code_of.iter_mut().for_each(|code| levels += std::mem::replace(code, levels));
    Coding::new(levels as usize, keys.map(|key| code_of[key as usize] as usize))
}

fn of_many(keys: impl ExactSizeIterator<Item = u64> + Clone) -> Coding {
    let (least, most) = keys.clone().fold((u64::MAX, 0), |(a, b), key| (a.min(key), b.max(key)));
    if is_short(most - least, keys.len()) {
        return by_table(keys.map(|key| key - least), most - least + 1);
    }
    let ranks = Order::of_keys(keys).dense_ranks();
    let levels = ranks.iter().max().map_or(0, |highest| highest.index() + 1);
    Coding::new(levels, ranks.into_iter().map(Code::index))
}

/// Integers further apart than this are left to hashing or a sort.
const WIDEST_SPAN: i64 = 1 << 16;

fn of_close_integers<T: Copy + Into<i64>>(values: &[T]) -> Option<Coding> {
    let first = (*values.first()?).into();
    let (least, most) = vectorised(
        #[inline(always)]
        || {
            let values = values.iter().map(|&value| value.into());
            values.fold((first, first), |(least, most), value| (least.min(value), most.max(value)))
        },
    );
    let span = most.checked_sub(least).filter(|&span| span < WIDEST_SPAN)? as usize + 1;
    let offsets = values.iter().map(|&value| value.into().wrapping_sub(least) as u64);
    if span < 256 {
        let mut codes = vec![0; values.len()];
        vectorised(
            #[inline(always)]
            || codes.iter_mut().zip(offsets.clone()).for_each(|(code, at)| *code = at as u8),
        );
        if every_code_occurs(&codes, span) {
            return Some(Coding { codes: CodeVec::Narrow(codes), levels: span, edges: None });
        }
    }
    Some(by_table(offsets, span as u64))
}
