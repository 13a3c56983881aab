//! Cumulative histograms with a bounded number of series.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::{
    AggregationTemporality, Histogram, HistogramDataPoint, Metric, ResourceMetrics, ScopeMetrics,
};
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::Message;

use crate::call::{Ending, Operation, Peer};
use crate::conventions::{self, BOUNDS, Instrument};

/// For each instrument, with the one that takes the overflow. OpenTelemetry's own default.
const MAX_SERIES: usize = 2000;
/// A series that nothing was added to for this long ends, so that stray names do not hold their places for good.
const IDLE_LIFE: Duration = Duration::from_secs(60 * 60);
/// Prometheus counts in milliseconds, and refuses two values for one time.
const TICK_NANOS: u64 = 2_000_000;

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Labels {
    pub operation: Operation,
    pub peer: Peer,
    pub ending: Ending,
}

/// None for the overflow.
type Key = Option<Arc<Labels>>;

#[derive(Clone)]
struct Series {
    began_at: u64,
    last_added: Instant,
    is_new: bool,
    buckets: [u64; BOUNDS.len() + 1],
    sum: f64,
    min: f64,
    max: f64,
}

#[derive(Default)]
pub(crate) struct Histograms([HashMap<Key, Series>; Instrument::ALL.len()]);

/// A copy, so that calls need not wait while it is encoded.
pub(crate) struct Snapshot {
    at: u64,
    taken: Instant,
    series: [Vec<(Key, Series)>; Instrument::ALL.len()],
}

impl Histograms {
    pub fn add(&mut self, instrument: Instrument, labels: Labels, duration: Duration) {
        let all = &mut self.0[instrument as usize];
        let key = Some(Arc::new(labels));
        let has_room = all.len() - usize::from(all.contains_key(&None)) < MAX_SERIES - 1;
        let key = if has_room || all.contains_key(&key) { key } else { None };
        let (seconds, now) = (duration.as_secs_f64(), Instant::now());
        let series = all.entry(key).or_insert_with(|| Series {
            began_at: crate::now_nanos().saturating_sub(TICK_NANOS),
            last_added: now,
            is_new: true,
            buckets: Default::default(),
            sum: 0.0,
            min: seconds,
            max: seconds,
        });
        series.buckets[BOUNDS.partition_point(|bound| *bound < seconds)] += 1;
        (series.min, series.max) = (series.min.min(seconds), series.max.max(seconds));
        series.sum += seconds;
        series.last_added = now;
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(HashMap::len).sum()
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let series = self.0.each_mut().map(|all| {
            let copy = all.iter().map(|(key, series)| (key.clone(), series.clone())).collect();
            all.values_mut().for_each(|series| series.is_new = false);
            copy
        });
        Snapshot { at: crate::now_nanos(), taken: Instant::now(), series }
    }

    /// Only once the receiver has their last values.
    pub fn end_idle(&mut self, delivered: &Snapshot) {
        for all in &mut self.0 {
            all.retain(|_, series| delivered.taken.saturating_duration_since(series.last_added) < IDLE_LIFE);
        }
    }
}

impl Snapshot {
    pub fn points(&self) -> u64 {
        self.series.iter().flatten().map(|(_, series)| 1 + u64::from(series.is_new)).sum()
    }

    pub fn metrics(&self) -> Vec<Metric> {
        let used = Instrument::ALL.into_iter().zip(&self.series).filter(|(_, all)| !all.is_empty());
        used.map(|(instrument, all)| {
            let (name, description) = instrument.name_and_description();
            let histogram = Histogram {
                data_points: all.iter().flat_map(|(key, series)| series.points(key, self.at)).collect(),
                aggregation_temporality: AggregationTemporality::Cumulative.into(),
            };
            Metric {
                name: name.to_owned(),
                description: description.to_owned(),
                unit: "s".to_owned(),
                data: Some(Data::Histogram(histogram)),
                ..Metric::default()
            }
        })
        .collect()
    }
}

impl Series {
    /// A new series starts with a zero, or `rate` and `increase` would miss the first calls of each tool.
    fn points(&self, key: &Key, at: u64) -> impl Iterator<Item = HistogramDataPoint> + use<> {
        let zero = HistogramDataPoint {
            attributes: match key.as_deref() {
                Some(Labels { operation, peer, ending }) => conventions::attributes(operation, peer, *ending),
                None => vec![conventions::overflow()],
            },
            start_time_unix_nano: self.began_at,
            time_unix_nano: self.began_at,
            sum: Some(0.0),
            bucket_counts: vec![0; self.buckets.len()],
            explicit_bounds: BOUNDS.into(),
            ..Default::default()
        };
        let first = self.is_new.then(|| zero.clone());
        first.into_iter().chain([HistogramDataPoint {
            time_unix_nano: at,
            count: self.buckets.iter().sum(),
            sum: Some(self.sum),
            bucket_counts: self.buckets.into(),
            min: Some(self.min),
            max: Some(self.max),
            ..zero
        }])
    }
}

pub(crate) fn encode(resource: &Resource, metrics: Vec<Metric>) -> Vec<u8> {
    let scope_metrics = vec![ScopeMetrics { scope: conventions::scope(), metrics, ..Default::default() }];
    let own = ResourceMetrics { resource: Some(resource.clone()), scope_metrics, ..Default::default() };
    ExportMetricsServiceRequest { resource_metrics: vec![own] }.encode_to_vec()
}

#[cfg(test)]
mod tests {
    use mcpdeck_protocol::Revision;

    use super::*;

    fn add(histograms: &mut Histograms, tool: &str, millis: u64) {
        let labels = Labels {
            operation: Operation {
                server: "s".into(),
                method: "tools/call".into(),
                target: Some(tool.into()),
            },
            peer: Peer::Host { name: "h".into(), revision: Revision::MODERN, wire: None },
            ending: Ending::Ok,
        };
        histograms.add(Instrument::ServerOperation, labels, Duration::from_millis(millis));
    }

    #[test]
    fn a_bound_belongs_to_the_bucket_below_it() {
        let mut histograms = Histograms::default();
        [0, 10, 11, 300_000, 300_001].into_iter().for_each(|millis| add(&mut histograms, "t", millis));
        let series = &histograms.snapshot().series[0][0].1;
        assert_eq!(series.buckets, [2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1]);
        assert_eq!((series.min, series.max), (0.0, 300.001));
    }

    #[test]
    fn idle_series_end_and_give_their_places_back() {
        let mut histograms = Histograms::default();
        (0..MAX_SERIES + 5).for_each(|tool| add(&mut histograms, &tool.to_string(), 1));
        let mut delivered = histograms.snapshot();
        histograms.end_idle(&delivered);
        assert_eq!(histograms.len(), MAX_SERIES);

        delivered.taken += IDLE_LIFE;
        histograms.end_idle(&delivered);
        add(&mut histograms, "later", 1);
        assert!(matches!(histograms.snapshot().series[0][..], [(Some(_), _)]));
    }
}
