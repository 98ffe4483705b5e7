//! The reasons to doubt an answer that was given all the same.

/// A reason to doubt an answer. Every answer has a list of these, each at most once.
///
/// The `columns` of a doubt are those that it is about: for a test, those of X and Y.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the comment of a variant describes its fields")]
pub enum Doubt {
    // Of the table.
    /// So few rows are in use that a dependence is hard to tell from chance.
    FewRows { rows: u64 },
    /// The groups name so few units that little can be found.
    FewUnits { column: String, units: usize },
    /// Some rows name no unit, and were taken as one unit together.
    MissingUnits { column: String, rows: usize },
    /// The weights look like numbers of observations, but were taken as relative importance.
    WeightsLikeCounts { column: String },
    /// Many rows are copies of others, and were counted once.
    ///
    /// The `share` is that of the rows that repeat an earlier one.
    CopiedRows { share: f64 },
    /// These columns follow the row before, so their rows were counted as fewer.
    SerialRows { columns: Vec<String> },
    /// Two columns split the rows alike, or put them in the same or the opposite order.
    Duplicates { columns: [String; 2] },

    // Of any job.
    /// The call stopped at its time limit, and the answer is what it had so far.
    ///
    /// The `stage` is named as in [`Progress`](crate::Progress). In a search, sets of up to
    /// `proven_size` columns are all accounted for.
    TimeLimit { seconds: f64, stage: String, proven_size: Option<usize> },

    // Of a search.
    /// The whole proof would take far longer than the default limit, so the search stopped early.
    ///
    /// One core needs roughly `next_size_seconds` to prove one size more than `proven_size`.
    OutOfReach { proven_size: usize, next_size_seconds: f64 },
    /// The target is an indicator of a category, and the best set holds others of the same one.
    TargetAmongDummies { columns: Vec<String> },

    // Of a selection.
    /// More columns were asked for than are usable, so all were kept.
    AllKept { usable: usize },
    /// These columns predict the target so well that they may not be known when a model is used.
    SuspectedLeak { columns: Vec<String> },
    /// Some values of the target lie far beyond all others, and the model took them as less extreme.
    DetachedTargets { column: String, rows: usize },

    // Of an estimate or a test.
    /// Most rows lack one of the columns, and were left out.
    ///
    /// The `column` is the one with the most gaps.
    ManyGaps { column: String },
    /// Many rows share their categories with no other row.
    LoneRows { lone_rows: usize, rows: usize },
    /// The rows are too few for neighbours in so many columns to be near.
    ManyNumericColumns { numeric: usize, rows: usize },
    /// So few surrogates were drawn that no p-value reaches 0.05.
    FewPermutations { permutations: usize },
    /// The rows can be permuted in so few ways that no p-value reaches 0.05.
    FewArrangements { columns: Vec<String>, least_pvalue: f64 },
    /// X or Y is constant, or determined by Z.
    NothingToTest { columns: Vec<String> },
    /// Z still predicts the residuals of both X and Y, so a small p-value may be a false alarm.
    Misfit { columns: Vec<String> },
    /// The rows follow their neighbours, which the paper's test does not allow for.
    OrderIgnored { columns: Vec<String> },
    /// The rows were permuted with no regard to Z.
    ConditionIgnored,
    /// A blanket's search for sets ran out of time, so another run may find other columns.
    ProposalsCutShort,

    // Of a graph.
    /// These columns are left out of the graph.
    ///
    /// Each of the `reasons` is a column's [`Unusable`](crate::Unusable) in words.
    SetAside { columns: Vec<String>, reasons: Vec<String> },
    /// These columns have so many categories that the score saw the rarer ones as one.
    Pooled { columns: Vec<String> },

    // Of a profile, or of wrong cells.
    /// There was no rule to check, and none was looked for.
    NoRules,
    /// A column on the left of a confirmed rule has no values, so the rule checked nothing.
    EmptyKey { column: String },
    /// The search was cut short, so repairs that a full one might call safe are only listed.
    RepairsWithheld { cells: usize },
}

impl Doubt {
    pub(crate) fn time_limit(
        limit: Option<std::time::Duration>,
        stage: &str,
        proven_size: Option<usize>,
    ) -> Self {
        let seconds = limit.unwrap_or_default().as_micros() as f64 / 1e6;
        Self::TimeLimit { seconds, stage: stage.into(), proven_size }
    }
}
