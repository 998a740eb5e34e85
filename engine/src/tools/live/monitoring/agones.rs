//! Telling the Agones SDK's sidecar how a server is doing, over its REST API.

use crate::run::Server;
use serde_json::json;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

const INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Agones {
    stop: Sender<()>,
    thread: JoinHandle<()>,
    sidecar: Sidecar,
}

#[derive(Clone)]
pub(super) struct Sidecar {
    agent: ureq::Agent,
    port: u16,
}

/// What the sidecar has accepted so far. Whatever it has not is tried again.
#[derive(Default)]
struct Told {
    /// `None` until it is ready.
    is_allocated: Option<bool>,
    rooms: Option<usize>,
}

impl Agones {
    /// Starts to report to the sidecar on this port of the loopback address.
    pub(super) fn start(port: u16, server: Arc<Server>, max_rooms: usize) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(2)));
        let (sidecar, (stop, stopped)) =
            (Sidecar { agent: config.build().into(), port }, channel());
        let reporter = sidecar.clone();
        let thread = std::thread::spawn(move || {
            let (mut told, mut was_failing) = (Told::default(), false);
            loop {
                let result = reporter.report(&server, max_rooms, &mut told);
                if let (false, Err(error)) =
                    (std::mem::replace(&mut was_failing, result.is_err()), result)
                {
                    tracing::warn!("the Agones sidecar did not take a report; retrying: {error}");
                }
                if stopped.recv_timeout(INTERVAL) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        });
        Self { stop, thread, sidecar }
    }

    pub(super) fn stop(self) -> Sidecar {
        drop(self.stop);
        _ = self.thread.join();
        self.sidecar
    }
}

impl Sidecar {
    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    fn post(&self, path: &str) -> Result<(), ureq::Error> {
        self.agent.post(self.url(path)).content_type("application/json").send("{}").map(drop)
    }

    fn report(
        &self,
        server: &Server,
        max_rooms: usize,
        told: &mut Told,
    ) -> Result<(), ureq::Error> {
        if server.is_healthy() {
            self.post("health")?;
        }
        // Agones may scale a ready server away, and never an allocated one.
        let rooms = server.rooms();
        if told.is_allocated != Some(rooms > 0) {
            let is_allocated = rooms > 0 && told.is_allocated.is_some();
            self.post(if is_allocated { "allocate" } else { "ready" })?;
            told.is_allocated = Some(is_allocated);
        }
        if told.rooms != Some(rooms) {
            let body = json!({ "count": rooms.to_string(), "capacity": max_rooms.to_string() });
            self.agent
                .patch(self.url("v1beta1/counters/rooms"))
                .content_type("application/json")
                .send(body.to_string())?;
            told.rooms = Some(rooms);
        }
        Ok(())
    }

    pub(super) fn shut_down(&self) {
        if let Err(error) = self.post("shutdown").or_else(|_| self.post("shutdown")) {
            tracing::warn!("the Agones sidecar did not take the shutdown: {error}");
        }
    }
}
