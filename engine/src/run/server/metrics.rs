//! What a server counts. Nothing here has a label, so no name or code can get in.
#![expect(clippy::float_arithmetic, reason = "Prometheus counts seconds in floats")]

use prometheus_client::metrics::{counter::Counter, gauge::Gauge, histogram::Histogram};
use prometheus_client::registry::{Metric, Registry};

pub(super) struct Metrics {
    registry: Registry,
    pub(super) rooms: Gauge,
    pub(super) guests: Gauge,
    pub(super) rooms_opened: Counter,
    pub(super) rooms_crashed: Counter,
    pub(super) refusals: Counter,
    pub(super) desyncs: Counter,
    pub(super) bytes_received: Counter,
    pub(super) bytes_sent: Counter,
    pub(super) tick_lateness: Histogram,
}

fn listed<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("truestep");
        let all = &mut registry;
        let lateness =
            Histogram::new([0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0].map(|ms| ms / 1000.0));
        Self {
            rooms: listed(all, "rooms", "Open rooms", Gauge::default()),
            guests: listed(all, "guests", "Connected guests", Gauge::default()),
            rooms_opened: listed(all, "rooms_opened", "Rooms ever opened", Counter::default()),
            rooms_crashed: listed(all, "rooms_crashed", "Rooms that panicked", Counter::default()),
            refusals: listed(
                all,
                "refusals",
                "Guests for whom no room was opened",
                Counter::default(),
            ),
            desyncs: listed(all, "desyncs", "Desyncs that guests reported", Counter::default()),
            bytes_received: listed(
                all,
                "received_bytes",
                "Traffic in, with IP headers",
                Counter::default(),
            ),
            bytes_sent: listed(
                all,
                "sent_bytes",
                "Traffic out, with IP headers",
                Counter::default(),
            ),
            tick_lateness: listed(
                all,
                "tick_lateness_seconds",
                "From when a tick is due until it is sent",
                lateness,
            ),
            registry,
        }
    }

    pub(super) fn to_text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes any text");
        text
    }
}
