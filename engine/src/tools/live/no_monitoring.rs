//! Stands in for `monitoring` in a build without that feature. It refuses a server that is meant to
//! be monitored, which would otherwise look dead to Prometheus or Agones.

use crate::run::Server;
use anyhow::{Result, ensure};
use std::net::SocketAddr;
use std::sync::Arc;

const REMEDY: &str = "Build the game with truestep's `monitoring` feature";

pub(super) struct Monitoring;

impl Monitoring {
    pub(super) fn start(
        _: &Arc<Server>,
        metrics_address: Option<SocketAddr>,
        agones_port: Option<u16>,
        _: (usize, std::time::Duration),
    ) -> Result<Self> {
        ensure!(metrics_address.is_none(), "this build cannot serve --metrics-port. {REMEDY}");
        ensure!(agones_port.is_none(), "this build cannot report to Agones. {REMEDY}");
        Ok(Self)
    }

    pub(super) fn stop(self, server: Arc<Server>) {
        drop(server);
    }
}
