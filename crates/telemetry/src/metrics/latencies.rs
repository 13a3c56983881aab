//! A histogram of microseconds, with 64 buckets for each doubling. Merging two adds no error.
//!
//! `hdrhistogram` has the same buckets, but takes kilobytes for a single value and walks them all to merge.

const BITS: u32 = 6;
const PER_DOUBLING: usize = 1 << BITS;

/// Each filled bucket's distance from the one before, and its count.
pub(super) type Packed = Vec<(u16, u64)>;

#[derive(Default)]
pub(super) struct Latencies {
    first: usize,
    counts: Vec<u64>,
}

pub(super) fn pack_one(microseconds: u64) -> Packed {
    let shift = microseconds.max(1).ilog2().saturating_sub(BITS);
    vec![((u64::from(shift << BITS) + (microseconds >> shift)) as u16, 1)]
}

/// No value in a bucket is further from its middle than 1/128 of itself.
fn middle(bucket: usize) -> f64 {
    let shift = (bucket / PER_DOUBLING).saturating_sub(1);
    let width = 2f64.powi(shift as i32);
    (bucket - shift * PER_DOUBLING) as f64 * width + (width - 1.0) / 2.0
}

impl Latencies {
    pub fn add(&mut self, packed: &Packed) {
        let mut bucket = 0u16;
        for &(distance, count) in packed {
            bucket = bucket.saturating_add(distance);
            *self.count_of(bucket.into()) += count;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.filled().for_each(|(bucket, count)| *self.count_of(bucket) += count);
    }

    pub fn pack(&self) -> Packed {
        let mut last = 0;
        let distance = |(bucket, count)| ((bucket - std::mem::replace(&mut last, bucket)) as u16, count);
        self.filled().map(distance).collect()
    }

    /// p50, p95 and p99, by nearest rank.
    pub fn percentiles_ms(&self) -> [Option<f64>; 3] {
        let total: u64 = self.counts.iter().sum();
        let (mut buckets, mut seen, mut reached) = (self.filled(), 0, None);
        [50, 95, 99].map(|percent| {
            while seen < (total * percent).div_ceil(100) {
                let (bucket, count) = buckets.next()?;
                (seen, reached) = (seen + count, Some(bucket));
            }
            Some(middle(reached?) / 1000.0)
        })
    }

    fn filled(&self) -> impl Iterator<Item = (usize, u64)> {
        (self.first..).zip(self.counts.iter().copied()).filter(|&(_, count)| count > 0)
    }

    fn count_of(&mut self, bucket: usize) -> &mut u64 {
        if bucket.wrapping_sub(self.first) >= self.counts.len() {
            self.reach(bucket);
        }
        &mut self.counts[bucket - self.first]
    }

    #[cold]
    fn reach(&mut self, bucket: usize) {
        let doubling = bucket - bucket % PER_DOUBLING;
        if self.counts.is_empty() {
            self.first = doubling;
        }
        if doubling < self.first {
            self.counts.splice(..0, std::iter::repeat_n(0, self.first - doubling));
            self.first = doubling;
        } else {
            self.counts.resize(doubling + PER_DOUBLING - self.first, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_within_the_stated_error() {
        let edges = (7..63).flat_map(|power| [(1 << power) - 1, 1 << power, (65 << (power - 6)) - 1]);
        for value in (0..20_000).chain(edges).chain([u64::MAX]) {
            let mut latencies = Latencies::default();
            latencies.add(&pack_one(value));
            let measured = latencies.percentiles_ms()[0].unwrap() * 1000.0;
            assert!((measured - value as f64).abs() <= value as f64 / 128.0, "{measured} for {value}");
        }
    }

    #[test]
    fn percentiles_go_by_rank_and_survive_packing_and_merging() {
        let (mut low, mut high) = (Latencies::default(), Latencies::default());
        assert_eq!(low.percentiles_ms(), [None; 3]);
        (1..=70).rev().for_each(|value| low.add(&pack_one(value)));
        (71..=100).for_each(|value| high.add(&pack_one(value)));
        high.merge(&low);
        let mut unpacked = Latencies::default();
        unpacked.add(&high.pack());
        assert_eq!(unpacked.percentiles_ms(), [Some(0.05), Some(0.095), Some(0.099)]);
    }
}
