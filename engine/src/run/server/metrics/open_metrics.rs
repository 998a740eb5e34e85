//! A server's counts in the OpenMetrics text format, which Prometheus reads.
#![expect(clippy::float_arithmetic, reason = "Prometheus counts seconds in floats")]

use super::Metrics;
use crate::sync::lock;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::{family::Family, gauge::ConstGauge, histogram::Histogram};
use prometheus_client::{encoding::text::encode, registry::Registry};
use std::time::Duration;

/// How late ticks have been sent.
pub(in crate::run::server) struct Lateness(Histogram);

impl Default for Lateness {
    fn default() -> Self {
        Self(Histogram::new([0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0].map(|ms| ms / 1000.0)))
    }
}

impl Lateness {
    pub(in crate::run::server) fn observe(&self, lateness: Duration) {
        self.0.observe(lateness.as_secs_f64());
    }
}

impl Metrics {
    pub(in crate::run::server) fn to_text(&self, is_recording_stopped: bool) -> String {
        let mut registry = Registry::with_prefix("truestep");
        for (name, help, value) in [
            ("rooms", "Open rooms", self.rooms.get()),
            ("rooms_stalled", "Rooms whose tick is over 3 s late", self.rooms_stalled.get()),
            ("guests", "Connected guests", self.guests.get()),
            ("recording_stopped", "1 while replays cannot be written", is_recording_stopped.into()),
        ] {
            registry.register(name, help, ConstGauge::new(value));
        }
        for (name, help, counter) in [
            ("rooms_opened", "Rooms ever opened", &self.rooms_opened),
            ("rooms_crashed", "Rooms that panicked", &self.rooms_crashed),
            ("desyncs", "Desyncs that guests reported", &self.desyncs),
            ("received_bytes", "Traffic in, with IP headers", &self.bytes_received),
            ("sent_bytes", "Traffic out, with IP headers", &self.bytes_sent),
        ] {
            registry.register(name, help, ConstCounter::new(counter.get()));
        }
        let refusals = Family::<_, Counter>::default();
        for (reason, total) in lock(&self.refusals).totals() {
            refusals.get_or_create(&[("reason", reason)]).inc_by(total);
        }
        registry.register("refusals", "Guests that were turned away", refusals);
        let help = "From when a tick is due until it is sent";
        registry.register("tick_lateness_seconds", help, self.tick_lateness.0.clone());
        let mut text = String::new();
        encode(&mut text, &registry).expect("a string takes any text");
        text
    }
}
