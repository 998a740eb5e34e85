//! Links that are saying goodbye.

use super::Refusal;
use super::wire::{Farewell, ToGuest};
use crate::net::{Datagram, Link, encode};
use std::collections::VecDeque;
use std::time::Duration;

const MAX_PARTINGS: usize = 64;
/// Nothing acknowledges a goodbye, so it is repeated.
const COPIES: u32 = 8;
const INTERVAL: Duration = Duration::from_millis(20);
/// How long reliable messages get to arrive first.
const DRAIN_TIME: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct Partings(VecDeque<Parting>);

struct Parting {
    link: Link,
    last_words: Vec<Vec<u8>>,
    copies_left: u32,
    drain_until: Duration,
    send_at: Duration,
}

impl Partings {
    pub(super) fn add(&mut self, now: Duration, link: Link, last_words: Vec<Vec<u8>>) {
        self.0.retain_back(MAX_PARTINGS - 1);
        let drain_until = now + DRAIN_TIME;
        self.0.push_back(Parting {
            link,
            last_words,
            copies_left: COPIES,
            drain_until,
            send_at: now,
        });
    }

    /// Closes the host's side of a link.
    pub(super) fn dismiss(&mut self, now: Duration, link: Link, farewell: Farewell) {
        self.add(now, link, vec![encode(&ToGuest::Goodbye(farewell))]);
    }

    pub(crate) fn refuse(&mut self, now: Duration, link: Link, refusal: Refusal) {
        self.dismiss(now, link, Farewell::Refused(refusal));
    }

    pub(super) fn receive(&mut self, now: Duration, datagram: &Datagram) {
        for Parting { link, .. } in
            self.0.iter_mut().filter(|it| it.link.address() == datagram.address)
        {
            link.receive(now, datagram);
            while link.next_delivery().is_some() {}
        }
    }

    pub(crate) fn update(&mut self, now: Duration, out: &mut Vec<Datagram>) {
        for parting in self.0.iter_mut().filter(|parting| now >= parting.send_at) {
            parting.send_at = now + INTERVAL;
            if parting.link.is_drained() || now >= parting.drain_until {
                parting
                    .last_words
                    .iter()
                    .for_each(|words| parting.link.send_unreliable(words.clone()));
                parting.copies_left -= 1;
            }
            parting.link.flush(now, out);
        }
        self.0.retain(|parting| parting.copies_left > 0);
    }

    pub(crate) fn next_wake(&self) -> Option<Duration> {
        self.0.iter().map(|parting| parting.send_at).min()
    }
}
