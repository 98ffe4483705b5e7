//! The innermost loops of a search, with nothing around them. `bare_loops.py` builds this.
//!
//! It prints the nanoseconds a row: to tally it, to intersect two bit planes, and to add its 512 bits
//! to as many counters.

use std::hint::black_box;
use std::time::Instant;

const ROWS: usize = 4096;
const ROUNDS: usize = 500;

fn least_nanoseconds(mut pass: impl FnMut()) -> f64 {
    let run = |_| {
        let started = Instant::now();
        (0..ROUNDS).for_each(|_| pass());
        started.elapsed().as_secs_f64() * 1e9 / (ROUNDS * ROWS) as f64
    };
    (0..200).map(run).fold(f64::INFINITY, f64::min)
}

fn main() {
    let mixed = |at: usize| (at as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let keys = Vec::from_iter((0..ROWS).map(|row| (mixed(row * row) >> 54) as u16));
    let mut counts = vec![0_u32; 1 << 16];
    let tally = least_nanoseconds(|| {
        let counts =
            black_box(&mut counts).first_chunk_mut::<{ 1 << 16 }>().expect("it is so long");
        black_box(&keys).iter().for_each(|&key| counts[usize::from(key)] += 1);
    });

    let [a, b] = [0, ROWS].map(|from| Vec::from_iter((from..from + ROWS / 64).map(mixed)));
    let intersect = least_nanoseconds(|| {
        let words = black_box(&a).iter().zip(black_box(&b));
        black_box(words.map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>());
    });

    let rows =
        Vec::from_iter((0..256).map(|row| [0, 1, 2, 3, 4, 5, 6, 7].map(|at| mixed(row ^ at))));
    let add = least_nanoseconds(|| {
        let (mut ones, mut twos) = ([0; 8], [0; 8]);
        for _ in 0..ROWS / rows.len() {
            // Harley and Seal's carry-save adder.
            for [a, b] in black_box(&rows).as_chunks().0 {
                for word in 0..8 {
                    let either = a[word] ^ b[word];
                    twos[word] ^= a[word] & b[word] | either & ones[word];
                    ones[word] ^= either;
                }
            }
        }
        black_box([ones, twos]);
    });
    println!("{tally} {intersect} {add}");
}
