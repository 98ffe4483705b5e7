//! The reasons to doubt an answer that was given all the same.

/// A reason to doubt an answer. Every answer has a list of these, each at most once.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doubt {
    // Of the table.
    /// So few rows are in use that a dependence is hard to tell from chance.
    FewRows {
        /// The rows in use.
        rows: u64,
    },
    /// The groups name so few units that little can be found.
    FewUnits {
        /// The column of the groups.
        column: String,
        /// The number of units.
        units: usize,
    },
    /// Some rows name no unit, and were taken as one unit together.
    MissingUnits {
        /// The column of the groups.
        column: String,
        /// The rows that lack a unit.
        rows: usize,
    },
    /// The weights look like numbers of observations, but were taken as relative importance.
    WeightsLikeCounts {
        /// The column of the weights.
        column: String,
    },
    /// Many rows are copies of others, and were counted once.
    CopiedRows {
        /// The share of the rows that repeat an earlier one.
        share: f64,
    },
    /// These columns follow the row before, so their rows were counted as fewer.
    SerialRows {
        /// Their names.
        columns: Vec<String>,
    },
    /// Two columns split the rows alike, or put them in the same or the opposite order.
    Duplicates {
        /// Their names, in table order.
        columns: [String; 2],
    },

    // Of any job.
    /// The call stopped at its time limit, and the answer is what it had so far.
    TimeLimit {
        /// The limit.
        seconds: f64,
        /// The stage that was cut short, as [`Progress`](crate::Progress) names it.
        stage: String,
        /// In a search of sets, those of up to this many columns are all accounted for.
        proven_size: Option<usize>,
    },

    // Of a search.
    /// The whole proof would take far longer than the default limit, so the search stopped early.
    OutOfReach {
        /// Sets of up to this many columns are all accounted for.
        proven_size: usize,
        /// Roughly what one core needs to prove one size more.
        next_size_seconds: f64,
    },
    /// The target is an indicator of a category, and the best set holds others of the same one.
    TargetAmongDummies {
        /// Those others.
        columns: Vec<String>,
    },

    // Of a selection.
    /// More columns were asked for than are usable, so all were kept.
    AllKept {
        /// The number of usable columns.
        usable: usize,
    },
    /// These columns predict the target so well that they may not be known when a model is used.
    SuspectedLeak {
        /// Their names. The answer's suspects give the reasons.
        columns: Vec<String>,
    },

    // Of an estimate or a test.
    /// Most rows lack one of the columns, and were left out.
    ManyGaps {
        /// The column with the most gaps.
        column: String,
    },
    /// Many rows share their categories with no other row.
    LoneRows {
        /// Their number.
        lone_rows: usize,
        /// The rows in use.
        rows: usize,
    },
    /// The rows are too few for neighbours in so many columns to be near.
    ManyNumericColumns {
        /// The number of numeric columns.
        numeric: usize,
        /// The rows in use.
        rows: usize,
    },
    /// So few surrogates were drawn that no p-value reaches 0.05.
    FewPermutations {
        /// Their number.
        permutations: usize,
    },
    /// The rows can be permuted in so few ways that no p-value reaches 0.05.
    FewArrangements {
        /// The columns of X and Y.
        columns: Vec<String>,
        /// The least p-value that could have come.
        least_pvalue: f64,
    },
    /// X or Y is constant, or determined by Z.
    NothingToTest {
        /// The columns of X and Y.
        columns: Vec<String>,
    },
    /// Z still predicts the residuals of both X and Y, so a small p-value may be a false alarm.
    Misfit {
        /// The columns of X and Y.
        columns: Vec<String>,
    },
    /// The rows follow their neighbours, which the paper's test does not allow for.
    OrderIgnored {
        /// The columns of X and Y.
        columns: Vec<String>,
    },
    /// The rows were permuted with no regard to Z.
    ConditionIgnored,
    /// A blanket's search for sets ran out of time, so another run may find other columns.
    ProposalsCutShort,
    // Of a graph.
    /// These columns are left out of the graph.
    SetAside {
        /// Their names.
        columns: Vec<String>,
        /// For each, why: its [`Unusable`](crate::Unusable) in words.
        reasons: Vec<String>,
    },
    /// These columns have so many categories that the score saw the rarer ones as one.
    Pooled {
        /// Their names.
        columns: Vec<String>,
    },
    // Of a profile, or of wrong cells.
    /// There was no rule to check, and none was looked for.
    NoRules,
    /// A column on the left of a confirmed rule has no values, so the rule checked nothing.
    EmptyKey {
        /// Its name.
        column: String,
    },
    /// The search was cut short, so repairs that a full one might call safe are only listed.
    RepairsWithheld {
        /// Their number.
        cells: usize,
    },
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
