//! A short list of rules from which the others follow.

use std::collections::{BTreeMap, VecDeque};

use super::constants::{MOST_ASYMMETRY, MOST_TESTED, SLACK};
use super::options::Rule;

/// What is left of a list of rules when each fact is stated once.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Cover {
    /// Groups of columns of which each determines all the others, in ascending order.
    pub entities: Vec<Vec<usize>>,
    /// The positions of the rules that are kept, in ascending order. None lies within an entity.
    pub rules: Vec<usize>,
}

/// The entities among `rules`, which come best first, and the rules that do not follow from those
/// entities and the other rules by transitivity.
pub(super) fn minimal_cover(rules: &[Rule]) -> Cover {
    let width = rules.iter().flat_map(|rule| rule.columns.iter().chain([&rule.target])).max();
    let entity = entity_of_each(rules, width.map_or(0, |&last| last + 1));
    let mut entities = vec![Vec::new(); entity.len()];
    entity.iter().enumerate().for_each(|(column, &first)| entities[first].push(column));
    entities.retain(|members| members.len() > 1);

    // Each column stands for its entity. Strong rules go in first.
    let left = |index: usize| rules[index].columns.iter().map(|&column| entity[column]);
    let is_between = |&index: &usize| left(index).all(|own| own != entity[rules[index].target]);
    let (mut kept, mut by_column) = (Vec::new(), vec![Vec::new(); entity.len()]);
    for index in (0..rules.len()).filter(is_between) {
        if kept.len() >= MOST_TESTED {
            kept.push(index);
        } else if !follows(index, rules, &entity, &by_column) {
            left(index).for_each(|column| by_column[column].push(index));
            kept.push(index);
        }
    }
    // Then each is tested again, as a later one may have bridged it.
    for position in (0..kept.len().min(MOST_TESTED)).rev() {
        if follows(kept[position], rules, &entity, &by_column) {
            let index = kept.remove(position);
            left(index).for_each(|column| by_column[column].retain(|&other| other != index));
        }
    }
    Cover { entities, rules: kept }
}

/// For each column, the first column of its entity. Every two members determine each other.
fn entity_of_each(rules: &[Rule], width: usize) -> Vec<usize> {
    let singles = rules.iter().filter(|rule| rule.columns.len() == 1);
    let scores = BTreeMap::from_iter(singles.map(|one| ((one.columns[0], one.target), one.score)));
    // A column that determines another clearly worse than it is determined is coarser than it.
    let are_alike = |a: usize, b: usize| match (scores.get(&(a, b)), scores.get(&(b, a))) {
        (Some(&forth), Some(&back)) => {
            forth.min(back) >= 1.0 - SLACK && (forth - back).abs() <= MOST_ASYMMETRY
        }
        _ => false,
    };
    let mut entity: Vec<usize> = (0..width).collect();
    for first in 0..width {
        if entity[first] != first {
            continue;
        }
        let mut members = vec![first];
        for (&(_, other), _) in scores.range((first, first)..(first, width)) {
            if entity[other] == other && members.iter().all(|&member| are_alike(member, other)) {
                entity[other] = first;
                members.push(other);
            }
        }
    }
    entity
}

/// Whether the other kept rules lead from this one's columns to its target. They are listed
/// `by_column` on their left.
fn follows(index: usize, rules: &[Rule], entity: &[usize], by_column: &[Vec<usize>]) -> bool {
    let rule = &rules[index];
    let mut reached = vec![false; entity.len()];
    let mut queue = VecDeque::from_iter(rule.columns.iter().map(|&column| entity[column]));
    queue.iter().for_each(|&column| reached[column] = true);
    while let Some(column) = queue.pop_front() {
        for &other in by_column[column].iter().filter(|&&other| other != index) {
            let step = &rules[other];
            let target = entity[step.target];
            if !reached[target]
                && step.score >= rule.score - SLACK
                && step.columns.iter().all(|&column| reached[entity[column]])
            {
                if target == entity[rule.target] {
                    return true;
                }
                reached[target] = true;
                queue.push_back(target);
            }
        }
    }
    false
}
