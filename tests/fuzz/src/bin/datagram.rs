//! Datagrams from strangers, and packets inside those of an admitted peer.
#![no_main]

use truestep::net::Datagram;

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<(u8, &[u8])>)| {
    let (mut network, nodes) = fuzz::pair(input.0);
    for (route, bytes) in input.1.into_iter().take(40) {
        let (from, to) = (nodes[usize::from(route & 1)], nodes[usize::from(!route & 1)]);
        if route & 2 == 0 {
            network.inject(to, Datagram { address: network.destination(from).addresses[0], bytes: bytes.to_vec() });
        } else {
            network.act(from, |session, _| session.misbehave(2, bytes));
        }
        network.run_for_ms(u64::from(route >> 3));
    }
    network.run_for_ms(100);
});
