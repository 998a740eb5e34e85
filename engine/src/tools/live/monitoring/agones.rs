//! Telling the Agones SDK's sidecar how a server is doing, over its REST API.
#![expect(clippy::disallowed_types, reason = "an allocation lapses in real time")]

use crate::run::Server;
use anyhow::Result;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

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

struct Reporter {
    sidecar: Sidecar,
    server: Arc<Server>,
    max_rooms: usize,
    allocation_patience: Duration,
    /// What the sidecar has accepted, and `None` until it has. Whatever it has not is tried again.
    told_allocated: Option<bool>,
    told_rooms: Option<usize>,
    /// A matchmaker's allocation that no guest has followed yet: its time stamp, and when it was seen.
    unused_allocation: Option<(Value, Instant)>,
}

impl Agones {
    /// Starts to report to the sidecar on this port of the loopback address.
    pub(super) fn start(
        port: u16,
        server: Arc<Server>,
        max_rooms: usize,
        allocation_patience: Duration,
    ) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(2)));
        let (sidecar, (stop, stopped)) =
            (Sidecar { agent: config.build().into(), port }, channel());
        let mut reporter = Reporter {
            sidecar: sidecar.clone(),
            server,
            max_rooms,
            allocation_patience,
            told_allocated: None,
            told_rooms: None,
            unused_allocation: None,
        };
        let thread = std::thread::spawn(move || {
            let mut was_failing = false;
            loop {
                let result = reporter.report();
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

    fn set_rooms(&self, count: usize, capacity: usize) -> Result<(), ureq::Error> {
        let body = json!({ "count": count.to_string(), "capacity": capacity.to_string() });
        let request = self.agent.patch(self.url("v1beta1/counters/rooms"));
        request.content_type("application/json").send(body.to_string()).map(drop)
    }

    /// The time stamp of the last allocation, if Agones has this server as allocated.
    fn allocation(&self) -> Result<Option<Value>> {
        let text = self.agent.get(self.url("gameserver")).call()?.body_mut().read_to_vec()?;
        let record: Value = serde_json::from_slice(&text)?;
        let stamp = &record["object_meta"]["annotations"]["agones.dev/last-allocated"];
        Ok((record["status"]["state"] == "Allocated").then(|| stamp.clone()))
    }

    pub(super) fn shut_down(&self) {
        if let Err(error) = self.post("shutdown").or_else(|_| self.post("shutdown")) {
            tracing::warn!("the Agones sidecar did not take the shutdown: {error}");
        }
    }
}

impl Reporter {
    fn report(&mut self) -> Result<()> {
        if self.server.is_healthy() {
            self.sidecar.post("health")?;
        }
        // Agones may scale a ready server away, and never an allocated one.
        let rooms = self.server.rooms();
        let is_allocated = rooms > 0 && self.told_allocated.is_some();
        // A server that is about to stop must not be offered to a matchmaker.
        if self.told_allocated != Some(is_allocated) && !self.server.is_draining() {
            self.sidecar.post(if is_allocated { "allocate" } else { "ready" })?;
            (self.told_allocated, self.unused_allocation) = (Some(is_allocated), None);
        }
        if self.told_rooms != Some(rooms) {
            self.sidecar.set_rooms(rooms, self.max_rooms)?;
            self.told_rooms = Some(rooms);
        }
        if rooms == 0 { self.watch_allocation() } else { Ok(()) }
    }

    /// A matchmaker allocates a server behind its back, and the players may never come.
    fn watch_allocation(&mut self) -> Result<()> {
        let stamp = self.sidecar.allocation()?;
        let known =
            self.unused_allocation.take().filter(|(known, _)| Some(known) == stamp.as_ref());
        self.unused_allocation = known.or_else(|| Some((stamp?, Instant::now())));
        let has_lapsed =
            |(_, since): &mut (_, Instant)| since.elapsed() >= self.allocation_patience;
        if self.unused_allocation.take_if(has_lapsed).is_some() {
            tracing::info!("nobody came after the allocation; reporting ready again");
            // The matchmaker may have raised the counter too.
            (self.told_allocated, self.told_rooms) = (None, None);
        }
        Ok(())
    }
}
