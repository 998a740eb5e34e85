//! A game's own typed messages.

use crate::toy::{Drift, hosting, idle, player};
use serde::{Deserialize, Serialize};
use truestep::netsim::{Network, Node, Profile};
use truestep::session::{Catalog, Message, SendError, Sender, To};
use truestep::{Mode, PeerId};

macro_rules! message {
    ($name:ident, $sender:ident, reliable: $reliable:literal, echo: $echo:literal) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        struct $name(String);
        impl Message for $name {
            const NAME: &str = stringify!($name);
            const SENDER: Sender = Sender::$sender;
            const RELIABLE: bool = $reliable;
            const ECHO: bool = $echo;
        }
    };
}
message!(Chat, Anyone, reliable: true, echo: true);
message!(Whisper, Anyone, reliable: true, echo: false);
message!(Decree, Host, reliable: true, echo: false);
message!(Ping, Anyone, reliable: false, echo: false);
message!(Unlisted, Anyone, reliable: true, echo: false);

fn room(link: &Profile) -> (Network<Drift>, [Node; 3], [PeerId; 3]) {
    let options = || {
        let mut options = player();
        options.messages = Catalog::default()
            .with_inspected(|_, _, chat: &Chat| chat.0 != "rude")
            .with::<Whisper>()
            .with::<Decree>()
            .with::<Ping>();
        options
    };
    let mut network = Network::new(1);
    let host = network.host(hosting(Mode::Server), options(), idle());
    let nodes = [
        host,
        network.join(host, link, options(), idle()),
        network.join(host, link, options(), idle()),
    ];
    network.run_for_ms(8000);
    let peers = nodes.map(|node| network.session(node).peer().unwrap());
    (network, nodes, peers)
}

fn send(
    network: &mut Network<Drift>,
    from: Node,
    to: To,
    message: &impl Message,
) -> Result<(), SendError> {
    network.act(from, |session, now| session.send(now, to, message))
}

fn senders<M: Message>(network: &mut Network<Drift>, nodes: [Node; 3]) -> [Vec<PeerId>; 3] {
    network.run_for_ms(500);
    nodes.map(|node| {
        network.act(node, |session, _| {
            session.take_messages::<M>().into_iter().map(|(from, _)| from).collect()
        })
    })
}

#[test]
fn each_route_reaches_those_it_names_with_the_true_sender() {
    let (mut network, nodes, peers) = room(&Profile::LAN);
    for (from, to, receivers) in [
        (1, To::Host, [1, 0, 0]),
        (0, To::Peer(peers[2]), [0, 0, 1]),
        (0, To::All, [0, 1, 1]),
        (1, To::Peer(peers[2]), [0, 0, 1]),
        (2, To::All, [1, 1, 0]),
    ] {
        send(&mut network, nodes[from], to, &Whisper("hush".into())).unwrap();
        assert_eq!(
            senders::<Whisper>(&mut network, nodes),
            receivers.map(|count| vec![peers[from]; count])
        );
    }
    for from in [0, 1] {
        ["hello", "rude"]
            .into_iter()
            .for_each(|text| send(&mut network, nodes[from], To::All, &Chat(text.into())).unwrap());
        assert_eq!(senders::<Chat>(&mut network, nodes), [(); 3].map(|()| vec![peers[from]]));
    }
}

#[test]
fn what_may_not_be_sent_is_refused() {
    let (mut network, [host, guest, _], _) = room(&Profile::LAN);
    assert_eq!(send(&mut network, host, To::All, &Decree(String::new())), Ok(()));
    assert_eq!(
        send(&mut network, guest, To::All, &Decree(String::new())),
        Err(SendError::HostOnly)
    );
    assert_eq!(
        send(&mut network, guest, To::All, &Unlisted(String::new())),
        Err(SendError::NotListed)
    );
    assert_eq!(
        send(&mut network, guest, To::All, &Ping("x".repeat(2000))),
        Err(SendError::TooLarge)
    );
    assert_eq!(
        (0..100).map(|_| send(&mut network, guest, To::All, &Ping(String::new()))).last(),
        Some(Err(SendError::TooFast))
    );
}

#[test]
fn reliable_ones_arrive_once_and_in_order_on_an_awful_link_and_others_may_be_lost() {
    let (mut network, [_, from, to], _) = room(&Profile::AWFUL);
    let texts: Vec<_> = (0..60).map(|nth| format!("{nth}").repeat(1 + nth * 30)).collect();
    for text in &texts {
        send(&mut network, from, To::All, &Whisper(text.clone())).unwrap();
        send(&mut network, from, To::All, &Ping(String::new())).unwrap();
        network.run_for_ms(300);
    }
    network.run_for_ms(8000);
    assert_eq!(
        network
            .act(to, |session, _| session.take_messages::<Whisper>())
            .into_iter()
            .map(|(_, it)| it.0)
            .collect::<Vec<_>>(),
        texts
    );
    assert!(
        (20..60).contains(&network.act(to, |session, _| session.take_messages::<Ping>()).len())
    );
}
