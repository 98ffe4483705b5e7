//! Counts the pairs of rows that agree, in 32 columns of bytes at a time.

pub(crate) const LANES: usize = 32;
pub(crate) const LARGEST_GROUP: usize = 16;
/// The byte of a missing value, which differs from no other.
pub(crate) const MISSING: u8 = 0;

/// One row's bytes in a block of columns.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct Bytes(pub(crate) [u8; LANES]);

/// For each lane, the pairs of rows within `groups` that do not differ. Each group has `size` rows,
/// and all have at most 255 pairs together. Row `r` is `rows[r * stride]`.
#[inline]
pub(crate) fn agreeing_pairs<const HAS_GAPS: bool>(
    rows: &[Bytes],
    stride: usize,
    groups: &[&[u32]],
    size: usize,
) -> [u8; LANES] {
    #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
    if detected!("avx2") {
        // SAFETY: AVX2 was just detected.
        return unsafe { with_avx2::<HAS_GAPS>(rows, stride, groups, size) };
    }
    let mut agreeing = [0; LANES];
    for group in groups {
        for (at, &a) in group[..size].iter().enumerate() {
            for &b in &group[..at] {
                let [a, b] = [a, b].map(|row| &rows[row as usize * stride].0);
                add_pair::<HAS_GAPS>(a, b, &mut agreeing);
            }
        }
    }
    agreeing
}

/// Compilers vectorise this only while it stands alone.
#[inline(never)]
fn add_pair<const HAS_GAPS: bool>(a: &[u8; LANES], b: &[u8; LANES], agreeing: &mut [u8; LANES]) {
    for ((count, &a), &b) in agreeing.iter_mut().zip(a).zip(b) {
        *count += u8::from((a == b) | HAS_GAPS & (a.min(b) == MISSING));
    }
}

#[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
#[target_feature(enable = "avx2")]
fn with_avx2<const HAS_GAPS: bool>(
    rows: &[Bytes],
    stride: usize,
    groups: &[&[u32]],
    size: usize,
) -> [u8; LANES] {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    let zero = _mm256_setzero_si256();
    // SAFETY: any 32 bytes are a vector, and the reverse.
    let load = |row: u32| unsafe { transmute::<Bytes, __m256i>(rows[row as usize * stride]) };
    let add = |sum, a, b| {
        let gap = if HAS_GAPS { _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), zero) } else { zero };
        _mm256_sub_epi8(sum, _mm256_or_si256(_mm256_cmpeq_epi8(a, b), gap))
    };
    let mut sum = zero;
    match size {
        2 => groups.iter().for_each(|group| sum = add(sum, load(group[0]), load(group[1]))),
        4 => {
            for group in groups {
                let (a, b, c, d) = (load(group[0]), load(group[1]), load(group[2]), load(group[3]));
                let with_a = add(add(add(zero, a, b), a, c), a, d);
                sum = _mm256_add_epi8(sum, add(add(add(with_a, b, c), b, d), c, d));
            }
        }
        _ => {
            let mut earlier = [zero; LARGEST_GROUP];
            for group in groups {
                for (at, &row) in group[..size].iter().enumerate() {
                    let a = load(row);
                    sum = earlier[..at].iter().fold(sum, |sum, &b| add(sum, a, b));
                    earlier[at] = a;
                }
            }
        }
    }
    // SAFETY: as above.
    unsafe { transmute::<__m256i, [u8; LANES]>(sum) }
}
