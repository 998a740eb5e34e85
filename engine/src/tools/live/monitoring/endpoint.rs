//! A server's `/metrics` and `/health`, over HTTP.

use crate::run::Server;
use anyhow::{Result, anyhow};
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;
use tiny_http::{Header, Response};

const OPEN_METRICS: &str =
    "Content-Type: application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) struct Endpoint {
    http: Arc<tiny_http::Server>,
    thread: Option<JoinHandle<()>>,
}

impl Endpoint {
    pub(super) fn start(address: SocketAddr, server: Arc<Server>) -> Result<Self> {
        let http = tiny_http::Server::http(address).map_err(|error| {
            anyhow!("cannot serve metrics on {address}: {error}. Choose another --metrics-port")
        })?;
        tracing::info!(address = %http.server_addr(), "serving /metrics and /health");
        let http = Arc::new(http);
        let requests = http.clone();
        let thread = std::thread::spawn(move || {
            for request in requests.incoming_requests() {
                let response = match request.url().split('?').next() {
                    Some("/metrics") => OPEN_METRICS
                        .parse::<Header>()
                        .into_iter()
                        .fold(Response::from_string(server.metrics()), Response::with_header),
                    Some("/health") if server.is_healthy() => Response::from_string("ok\n"),
                    Some("/health") => Response::from_string("failed\n").with_status_code(503),
                    _ => Response::from_string("try /metrics or /health\n").with_status_code(404),
                };
                _ = request.respond(response);
            }
        });
        Ok(Self { http, thread: Some(thread) })
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.http.unblock();
        _ = self.thread.take().map(JoinHandle::join);
    }
}
