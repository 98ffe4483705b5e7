//! The choices that a caller can make.

use std::time::Duration;

use super::constants::{MOST_AUTO_NEIGHBORS, NEIGHBOR_SHARE};
use crate::base::{Error, TIME_LIMIT, require};

/// An estimator of conditional mutual information.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Estimator {
    /// Neighbour counts on what Z leaves of X and Y, and corrected counts of categories.
    ///
    /// It stands for CMIh in a test, and with any other [`Neighbors`] or [`Transform`] than `Auto`.
    #[default]
    Auto,
    /// CMIh (Zan et al. 2022): plug-in over categories, Kozachenko–Leonenko within them.
    Cmih,
    /// Frenzel and Pompe's neighbour counts, meant for numeric columns only.
    Fp,
    /// Mesner and Shalizi's neighbour counts, which allow for ties.
    Ms,
    /// Rahimzamani, Asnani, Viswanath and Kannan's neighbour counts.
    Ravk,
    /// Marx, Yang and van Leeuwen's histogram, cut by minimum description length.
    Lh,
}

/// How many neighbours are counted among the m rows of a cell. It is never more than m − 1.
///
/// FP, MS and RAVK have one cell of all rows. LH uses no neighbours.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Neighbors {
    /// A tenth of the cell: kept from 1 to 10 in an estimate.
    #[default]
    Auto,
    /// This many.
    Count(usize),
    /// This share of the cell, rounded half to even, and at least 1. The paper's is 0.1.
    Share(f64),
}

impl Neighbors {
    pub(crate) fn check(self, rows: usize) -> Result<(), Error> {
        if let Self::Count(k) = self {
            require!(
                (1..rows).contains(&k),
                "neighbors must be at least 1 and below the number of rows, {rows}, not {k}"
            );
        } else if let Self::Share(share) = self {
            require!(
                share > 0.0 && share < 1.0,
                "neighbors as a share of the rows must be between 0 and 1, not {share}"
            );
        }
        Ok(())
    }

    /// k for a cell of two rows or more.
    pub(crate) fn k(self, rows: usize) -> usize {
        let of_rows = |share: f64| (share * rows as f64).round_ties_even() as usize;
        let wanted = match self {
            Self::Auto => of_rows(NEIGHBOR_SHARE).min(MOST_AUTO_NEIGHBORS),
            Self::Count(k) => k,
            Self::Share(share) => of_rows(share),
        };
        wanted.clamp(1, rows - 1)
    }
}

/// What numeric columns are replaced by. Ties are broken at random.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Transform {
    /// Sorted standard normal draws, given out by rank. A test with CMIh uses the ranks themselves.
    #[default]
    Auto,
    /// The values as they are.
    Raw,
    /// The ranks 1 to n.
    Rank,
}

/// Which rows may give their X to a row of a surrogate table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scheme {
    /// LocAT: its five nearest rows in Z, among those that share its categories of Z.
    #[default]
    LocAt,
    /// LocT: the same, but any row at all if fewer than five share its categories.
    LocT,
    /// GloT: any row. This is valid only without Z.
    GloT,
}

/// Where a test's p-value comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// From surrogate tables. It is at least 1 / (permutations + 1).
    Permutation,
    /// From a formula, in time that is linear in the rows. No other option applies.
    Analytic,
    /// [`Analytic`](Self::Analytic), but with permutations in under 50 rows where those are exact.
    ///
    /// If `scheme`, `permutations` or `refine` is not at its default, this means permutations.
    #[default]
    Auto,
}

/// What becomes of a row that lacks a value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Nulls {
    /// It is left out of each estimate or test that has the column.
    #[default]
    Drop,
    /// It stays, and the gap is a category of its own.
    Category,
}

/// The options of an estimate.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EstimateOptions {
    /// The estimator.
    pub estimator: Estimator,
    /// The number of neighbours.
    pub neighbors: Neighbors,
    /// What is done to numeric columns first.
    pub transform: Transform,
    /// The only source of randomness.
    pub seed: u64,
    /// What becomes of the gaps of a named table. NaN in a `Variable` is always a category.
    pub nulls: Nulls,
    /// After this long, an unfinished estimate is an error, so by default there is none. A test heeds
    /// its own limit instead.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for EstimateOptions {
    fn default() -> Self {
        let (estimator, neighbors, transform, seed, nulls) = Default::default();
        Self { estimator, neighbors, transform, seed, nulls, time_limit: None }
    }
}

impl EstimateOptions {
    /// Any other choice is a published estimator, which takes the rows and columns as they are.
    pub(crate) fn is_default(&self) -> bool {
        (self.estimator, self.neighbors, self.transform) == Default::default()
    }

    /// With what `Auto` stands for there.
    pub(crate) fn in_the_papers_test(mut self) -> Self {
        if self.neighbors == Neighbors::Auto {
            self.neighbors = Neighbors::Share(NEIGHBOR_SHARE);
        }
        if matches!(self.estimator, Estimator::Auto | Estimator::Cmih)
            && self.transform == Transform::Auto
        {
            self.transform = Transform::Rank;
        }
        self
    }
}

/// The options of a test.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TestOptions {
    /// Where the p-value comes from.
    pub method: Method,
    /// The seed and the gaps; in the paper's test, also how information is estimated.
    pub estimate: EstimateOptions,
    /// How surrogate tables are made.
    pub scheme: Scheme,
    /// The number of surrogate tables, at most ten million. The default is 999.
    pub permutations: usize,
    /// Permute the residuals on Z, and compare the statistic of the analytic test.
    ///
    /// On by default. Off, this is the paper's test.
    pub refine: bool,
    /// Stop once twenty surrogates have reached the observed statistic (Besag and Clifford 1991).
    ///
    /// The p-value stays valid, and is unchanged when fewer than twenty ever do. Off by default.
    pub early_stop: bool,
    /// After this long, the p-value comes from the permutations so far. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self {
            method: Method::default(),
            estimate: EstimateOptions::default(),
            scheme: Scheme::default(),
            permutations: 999,
            refine: true,
            early_stop: false,
            time_limit: TIME_LIMIT,
        }
    }
}

impl TestOptions {
    /// Checks that a p-value can be as small as `level`, which the caller knows as `option`.
    ///
    /// # Errors
    /// If the permutations are too few for that.
    pub fn require_reachable(&self, option: &str, level: f64) -> Result<(), Error> {
        require!(
            self.method() != Method::Permutation || 1.0 / (self.permutations as f64 + 1.0) <= level,
            "with {} permutations no p-value can reach {option}={level}, so everything would look \
             independent; raise one or the other, or leave method and permutations at their defaults",
            self.permutations
        );
        Ok(())
    }

    /// The method, once the options that only permutations have are heeded.
    pub(crate) fn method(&self) -> Method {
        let own = |options: &Self| (options.scheme, options.permutations, options.refine);
        match self.method {
            Method::Auto if own(self) != own(&Self::default()) => Method::Permutation,
            method => method,
        }
    }

    pub(crate) fn is_the_papers(&self) -> bool {
        self.method() == Method::Permutation && !self.refine
    }
}
