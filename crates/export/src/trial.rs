//! "Send a test": one span and one data point, apart from the real ones.

use std::sync::Arc;

use futures_util::future::join_all;
use mcpdeck_api::{ApiError, ExportTest, SignalTest, UnsavedSecret};
use mcpdeck_config::{ExportSettings, Signal};
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::number_data_point::Value;
use opentelemetry_proto::tonic::metrics::v1::{Gauge, Metric, NumberDataPoint};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::Span;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;

use crate::target::{Surroundings, Target};
use crate::worker::on_own_thread;
use crate::{histograms, spans};

const NAME: &str = "mcpdeck.export.test";

/// It is sent whether or not the settings are `enabled`.
pub async fn send_test(
    settings: ExportSettings,
    unsaved: Vec<UnsavedSecret>,
    surroundings: Arc<dyn Surroundings>,
) -> Result<ExportTest, ApiError> {
    let settings = ExportSettings { enabled: true, ..settings };
    settings.flaw().map_or(Ok(()), |flaw| Err(ApiError::invalid(flaw)))?;
    let trial = async move {
        let Target { receiver, resource } = &Target::of(&settings, &unsaved, &*surroundings).await?;
        let redactor = surroundings.redactor();
        let send = |signal| async move {
            SignalTest {
                signal,
                error: receiver.send(signal, sample(signal, resource), redactor).await.into_error(),
            }
        };
        let sending: Vec<_> = settings.chosen().map(send).collect();
        Ok(ExportTest { signals: join_all(sending).await })
    };
    on_own_thread(trial)
        .map_err(ApiError::failed)?
        .await
        .map_err(|_| ApiError::failed("the test could not start"))?
}

fn sample(signal: Signal, resource: &Resource) -> Vec<u8> {
    let now = crate::now_nanos();
    match signal {
        Signal::Traces => {
            let span = Span {
                trace_id: crate::random::<16>().into(),
                span_id: crate::random::<8>().into(),
                name: NAME.to_owned(),
                kind: SpanKind::Internal.into(),
                start_time_unix_nano: now,
                end_time_unix_nano: now,
                ..Span::default()
            };
            spans::encode(resource, vec![span])
        }
        Signal::Metrics => {
            let point =
                NumberDataPoint { time_unix_nano: now, value: Some(Value::AsInt(1)), ..Default::default() };
            let data = Some(Data::Gauge(Gauge { data_points: vec![point] }));
            histograms::encode(resource, vec![Metric { name: NAME.to_owned(), data, ..Metric::default() }])
        }
    }
}
