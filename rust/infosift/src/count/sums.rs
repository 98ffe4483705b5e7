//! Sums real numbers over the rows of each cell.

use crate::simd::vectorised;
use crate::table::Code;

/// For each cell, the sums of `width` groups of four numbers. `values` holds them row by row.
pub(crate) fn sum_by_cell<C: Code>(
    cell_of_row: &[C],
    cells: usize,
    values: &[[f32; 4]],
    width: usize,
) -> Vec<[f64; 4]> {
    let mut sums = vec![[0.0; 4]; cells * width];
    let add = |sum: &mut [f64; 4], value: &[f32; 4]| {
        *sum = std::array::from_fn(|at| sum[at] + f64::from(value[at]));
    };
    vectorised(
        #[inline(always)]
        || {
            if width == 1 {
                for (cell, value) in cell_of_row.iter().zip(values) {
                    add(&mut sums[cell.index()], value);
                }
                return;
            }
            for (cell, values) in cell_of_row.iter().zip(values.chunks_exact(width)) {
                for (sum, value) in sums[cell.index() * width..].iter_mut().zip(values) {
                    add(sum, value);
                }
            }
        },
    );
    sums
}
