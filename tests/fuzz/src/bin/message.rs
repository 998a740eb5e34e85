//! Any messages from an admitted guest or host.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<(u8, &[u8])>)| {
    let (mut network, nodes) = fuzz::pair(input.0);
    for (route, bytes) in input.1.into_iter().take(40) {
        network.act(nodes[usize::from(route & 1)], |session, _| session.misbehave(route >> 1 & 1, bytes));
        network.run_for_ms(u64::from(route >> 3));
    }
    network.run_for_ms(if input.0 > 240 { 3000 } else { 100 });
});
