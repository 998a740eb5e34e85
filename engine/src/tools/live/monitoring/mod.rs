//! What reports on a running server: its HTTP endpoint, and its calls to Agones.

mod agones;
mod endpoint;

use crate::run::Server;
use agones::Agones;
use anyhow::Result;
use endpoint::Endpoint;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

pub(super) struct Monitoring {
    endpoint: Option<Endpoint>,
    agones: Option<Agones>,
}

impl Monitoring {
    pub(super) fn start(
        server: &Arc<Server>,
        metrics_address: Option<SocketAddr>,
        agones_port: Option<u16>,
        (max_rooms, allocation_patience): (usize, Duration),
    ) -> Result<Self> {
        let endpoint = metrics_address.map(|address| Endpoint::start(address, server.clone()));
        Ok(Self {
            endpoint: endpoint.transpose()?,
            agones: agones_port
                .map(|port| Agones::start(port, server.clone(), max_rooms, allocation_patience)),
        })
    }

    /// Stops the server, and only then tells Agones, which may kill the process at once.
    pub(super) fn stop(self, server: Arc<Server>) {
        let sidecar = self.agones.map(Agones::stop);
        // Dropping the last reference to the server closes every replay.
        drop((self.endpoint, server));
        sidecar.inspect(|sidecar| sidecar.shut_down());
    }
}
