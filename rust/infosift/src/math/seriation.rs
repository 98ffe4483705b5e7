//! Puts items in a line so that similar ones stand together.

/// Joins the ends of lines, the most similar pair first. Longer lines come first, and items with no
/// similarity above 0 keep their order.
pub(crate) fn seriation(items: usize, similarity: impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let pairs = (0..items).flat_map(|b| (0..b).map(move |a| (a, b)));
    let mut pairs =
        Vec::from_iter(pairs.map(|(a, b)| (similarity(a, b), a, b)).filter(|p| p.0 > 0.0));
    pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut lines = Vec::from_iter((0..items).map(|item| vec![item]));
    let mut line_of = Vec::from_iter(0..items);
    for (_, a, b) in pairs {
        let (left, right) = (line_of[a], line_of[b]);
        let ends_with = |line: &[usize], item| line[0] == item || line[line.len() - 1] == item;
        if left != right && ends_with(&lines[left], a) && ends_with(&lines[right], b) {
            let mut joined = std::mem::take(&mut lines[right]);
            if joined[0] != b {
                joined.reverse();
            }
            if lines[left][0] == a {
                lines[left].reverse();
            }
            joined.iter().for_each(|&item| line_of[item] = left);
            lines[left].append(&mut joined);
        }
    }
    lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
    lines.concat()
}
