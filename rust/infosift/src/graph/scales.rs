//! Tells ratings from codes: do other columns follow an ordinal column's order, or only its labels?

use rayon::prelude::*;

use super::constants::{
    LABELS_A_SCALE, LEAST_NEW_SHARE, LEAST_SHORT_SCALES, LONG_SCALE, MOST_INDICATORS_A_COLUMN,
    ROWS_A_CELL, SCALE_LEVEL, SMOOTH_OVER_ROUGH,
};
use super::nodes::Node;
use crate::base::Run;
use crate::math::chi_square::is_rare;
use crate::math::linalg::{dot, extend_basis, product};
use crate::math::middle_ranks;
use crate::mixed::cosines;

/// How an ordinal column's links run over its levels.
#[derive(Clone, Copy, PartialEq)]
enum Course {
    Smooth,
    /// Chance makes some scale of a table look this rough.
    SlightlyRough,
    Rough,
}

/// Those of the ordinal nodes that are to be scored by their order.
pub(crate) fn scales(nodes: &[Node], ordinal: &[usize], run: Run<'_>) -> Vec<usize> {
    let courses: Vec<_> = ordinal.par_iter().map(|&at| (at, course(nodes, at, run))).collect();
    let judged = Vec::from_iter(courses.iter().filter(|one| one.1.is_some()));
    // A column that is in doubt, or shows no link yet, goes with most of the others.
    let smooth = judged.iter().filter(|one| one.1 == Some(Course::Smooth)).count();
    let most_are_smooth = smooth >= 2 && 2 * smooth >= judged.len();
    let is_scale = |&&(_, course): &&(usize, Option<Course>)| {
        course == Some(Course::Smooth) || course != Some(Course::Rough) && most_are_smooth
    };
    let (scales, codes): (Vec<_>, Vec<_>) = judged.into_iter().partition(is_scale);
    let long = |some: &[&(usize, _)]| {
        some.iter().filter(|one| nodes[one.0].levels() >= LONG_SCALE).count()
    };
    // One number costs a table of categories its exact score, and among codes chance makes a few
    // look like scales, above all short ones.
    let are_many = LABELS_A_SCALE * long(&scales) >= long(&codes).max(1)
        || codes.is_empty() && scales.len() >= LEAST_SHORT_SCALES;
    let cells: usize = scales.iter().map(|one| nodes[one.0].levels().pow(3)).sum();
    let are_rows_few = nodes[0].codes.len() * scales.len() < ROWS_A_CELL * cells;
    let is_worth_it = nodes.iter().any(Node::is_numeric) || are_many && are_rows_few;
    let scales = courses.iter().filter(is_scale).map(|one| one.0);
    scales.filter(|&at| is_worth_it && nodes[at].levels() > 2).collect()
}

/// Splits the χ² of each of the node's links into the part of its smoothest curves and the rest.
/// `None` if it has no link.
fn course(nodes: &[Node], at: usize, run: Run<'_>) -> Option<Course> {
    let (levels, level) = (nodes[at].levels(), SCALE_LEVEL / nodes.len() as f64);
    let smooth_curves = Some(((levels - 1) / 2).min(2)).filter(|&count| count > 0)?;
    let rough_curves = levels - 1 - smooth_curves;
    let (mut smooth, mut rough, mut free) = (0.0, 0.0, 0);
    for partner in (0..nodes.len()).filter(|&other| other != at).map(|other| &nodes[other]) {
        if run.is_over() || partner.levels() > MOST_INDICATORS_A_COLUMN {
            continue;
        }
        let (residuals, [own_sizes, sizes]) = pearson_residuals(&nodes[at], partner);
        let fit = |curve: &Vec<f64>| Vec::from_iter(residuals.iter().map(|row| dot(row, curve)));
        let fits = Vec::from_iter(curves(&own_sizes, smooth_curves).iter().map(fit));
        let [whole, part] =
            [&residuals, &fits].map(|rows| rows.iter().map(|row| dot(row, row)).sum::<f64>());
        let trend = fits.iter().zip(curves(&sizes, 1)).map(|(a, b)| dot(a, &b)).sum::<f64>();
        let width = sizes.len() - 1;
        let tests =
            [(trend * trend, 1), (part, smooth_curves * width), (whole, (levels - 1) * width)];
        if tests.into_iter().any(|(square, free)| is_rare(square, free as f64, level)) {
            (smooth, rough, free) = (smooth + part, rough + whole - part, free + width);
        }
    }
    let excess = |square: f64, curves: usize| square / curves as f64 - free as f64;
    let is_rough = |level: f64| {
        is_rare(rough, (rough_curves * free) as f64, level)
            && SMOOTH_OVER_ROUGH * excess(rough, rough_curves) > excess(smooth, smooth_curves)
    };
    // A link is also picked for being rough, from among all pairs of columns.
    let plain_level = level / nodes.len() as f64;
    (free > 0).then(|| match (is_rough(SCALE_LEVEL), is_rough(plain_level)) {
        (_, true) => Course::Rough,
        (true, _) => Course::SlightlyRough,
        _ => Course::Smooth,
    })
}

/// Of the table of counts, with a row for each level or quartile of the partner. Then come the
/// sizes of the node's levels and of the partner's.
fn pearson_residuals(node: &Node, partner: &Node) -> (Vec<Vec<f64>>, [Vec<f64>; 2]) {
    let height = if partner.is_numeric() { 4 } else { partner.levels() };
    let mut table = vec![vec![0.0; node.levels()]; height];
    for (row, (&own, &other)) in node.codes.iter().zip(&partner.codes).enumerate() {
        if Some(own) != node.gap && Some(other) != partner.gap {
            let quartile = partner.quantiles.get(row).map(|u| (4.0 * u) as usize);
            table[quartile.unwrap_or(other as usize)][own as usize] += 1.0;
        }
    }
    let sizes = Vec::from_iter(table.iter().map(|row| row.iter().sum::<f64>()));
    let own_sizes = Vec::from_iter((0..node.levels()).map(|i| table.iter().map(|r| r[i]).sum()));
    let rows = sizes.iter().sum::<f64>().max(1.0);
    for (row, size) in table.iter_mut().zip(&sizes) {
        for (count, own_size) in row.iter_mut().zip(&own_sizes) {
            let expected: f64 = size * own_size / rows;
            // Two rare levels that meet once would swamp the rest.
            *count = (*count - expected) / expected.max(1.0).sqrt();
        }
    }
    (table, [own_sizes, sizes])
}

/// The smoothest orthonormal contrasts among levels of these sizes.
fn curves(sizes: &[f64], count: usize) -> Vec<Vec<f64>> {
    let roots = Vec::from_iter(sizes.iter().map(|size| size.sqrt()));
    let waves = cosines(&middle_ranks(sizes), count);
    let mut units = Vec::new();
    for wave in [vec![1.0; sizes.len()]].iter().chain(&waves) {
        extend_basis(&mut units, product(wave, &roots), LEAST_NEW_SHARE);
    }
    units.into_iter().skip(1).collect()
}
