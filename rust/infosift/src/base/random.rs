//! One stream of random numbers for each use, so that no result depends on the order of work.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// What a stream is for. The number tells apart the columns or permutations.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Stream {
    Surrogate(usize),
    Ties(usize),
    Draws(usize),
    Jitter,
    Orders,
    HalfSample(usize),
    Classes,
    Folds,
    Probes,
}

impl Stream {
    pub(crate) fn open(self, seed: u64) -> ChaCha8Rng {
        let (kind, number) = match self {
            Self::Surrogate(number) => (0, number),
            Self::Ties(number) => (2, number),
            Self::Draws(number) => (4, number),
            Self::Jitter => (15, 0),
            Self::Orders => (16, 0),
            Self::HalfSample(number) => (17, number),
            Self::Classes => (18, 0),
            Self::Folds => (24, 0),
            Self::Probes => (32, 0),
        };
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(kind << 56 | number as u64);
        rng
    }
}
