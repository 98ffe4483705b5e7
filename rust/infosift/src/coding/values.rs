//! A column's numbers, in the type in which the caller holds them.

use std::borrow::Cow;
use std::convert::identity;

use crate::math::sort_key;

/// An integer of up to 64 bits, or a float.
pub trait Number: Copy + Sealed {}

pub trait Sealed: Clone {
    fn values(slice: Cow<'_, [Self]>) -> Values<'_>;
}

macro_rules! number_types {
    ($($variant:ident($type:ty, $key:ident)),+) => {
        #[derive(Debug, Clone)]
        pub enum Values<'a> {
            $($variant(Cow<'a, [$type]>)),+
        }

        $(impl Number for $type {}

        impl Sealed for $type {
            fn values(slice: Cow<'_, [Self]>) -> Values<'_> {
                Values::$variant(slice)
            }
        })+

        impl Values<'_> {
            pub(super) fn len(&self) -> usize {
                match self {
                    $(Self::$variant(values) => values.len()),+
                }
            }

            /// An integer that sorts as the row's value does. NaN has the highest.
            #[inline(always)]
            pub(super) fn key(&self, row: usize) -> u64 {
                match self {
                    $(Self::$variant(values) => $key(values[row].into())),+
                }
            }

            pub(super) fn take(&self, rows: &[u32]) -> Values<'static> {
                match self {
                    $(Self::$variant(values) => Values::$variant(gather(values, rows).into())),+
                }
            }
        }
    };
}

number_types! {
    F64(f64, sort_key), F32(f32, sort_key),
    I64(i64, signed_key), I32(i32, signed_key), I16(i16, signed_key), I8(i8, signed_key),
    U64(u64, identity), U32(u32, identity), U16(u16, identity), U8(u8, identity)
}

pub(super) fn signed_key(value: i64) -> u64 {
    value as u64 ^ 1 << 63
}

/// The three types that between them hold every number exactly.
pub(super) enum Wide<'a> {
    Float(Cow<'a, [f64]>),
    Signed(Cow<'a, [i64]>),
    Unsigned(&'a [u64]),
}

impl Values<'_> {
    pub(super) fn wide(&self) -> Wide<'_> {
        fn cast<T: Copy + Into<W>, W: Clone>(values: &[T]) -> Cow<'static, [W]> {
            values.iter().map(|&value| value.into()).collect()
        }
        match self {
            Self::F64(values) => Wide::Float(Cow::Borrowed(values)),
            Self::F32(values) => Wide::Float(cast(values)),
            Self::I64(values) => Wide::Signed(Cow::Borrowed(values)),
            Self::I32(values) => Wide::Signed(cast(values)),
            Self::I16(values) => Wide::Signed(cast(values)),
            Self::I8(values) => Wide::Signed(cast(values)),
            Self::U64(values) => Wide::Unsigned(values),
            Self::U32(values) => Wide::Signed(cast(values)),
            Self::U16(values) => Wide::Signed(cast(values)),
            Self::U8(values) => Wide::Signed(cast(values)),
        }
    }

    /// Which rows are NaN, if any is.
    pub(super) fn nans(&self) -> Option<Vec<bool>> {
        fn find<T: Copy>(values: &[T], is_nan: impl Fn(T) -> bool) -> Option<Vec<bool>> {
            // Without an early exit, the loop vectorises.
            let any = values.iter().fold(false, |any, &value| any | is_nan(value));
            any.then(|| values.iter().map(|&value| is_nan(value)).collect())
        }
        match self {
            Self::F64(values) => find(values, f64::is_nan),
            Self::F32(values) => find(values, f32::is_nan),
            _ => None,
        }
    }
}

pub(crate) fn gather<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

pub(crate) fn rows_present(missing: &[bool]) -> Vec<u32> {
    (0..).zip(missing).filter(|(_, is_missing)| !**is_missing).map(|(row, _)| row).collect()
}
