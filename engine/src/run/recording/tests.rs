//! Recording onto a disk that fills up, or that does not answer.

use super::*;
use crate::replay::{Outcome, verify};
use crate::session::{Hosting, Options};
use crate::sim::toy::Sum;
use crate::sim::{RandomInputs, Tick};
use std::assert_matches;
use std::time::Duration;

struct Studio {
    _folder: tempfile::TempDir,
    /// The spare bytes. Whoever holds the lock makes the disk hang.
    disk: Arc<Mutex<u64>>,
    archive: Archive,
    recording: Recording,
    session: Session<Sum>,
}

impl Studio {
    fn new(disk: Arc<Mutex<u64>>) -> Self {
        let (folder, spare) = (tempfile::tempdir().unwrap(), disk.clone());
        let record = Record::Folder(folder.path().into());
        let space = Space::new(record, u64::MAX, Box::new(move |_| *lock(&spare)));
        let (archive, player) =
            (Archive::start_in(space).unwrap(), Options::player(Default::default()));
        let session = Session::offline(Duration::ZERO, Hosting::new((), 0), player).unwrap();
        Self { _folder: folder, disk, recording: archive.record(String::new()), archive, session }
    }

    fn play(&mut self, ticks: u64) {
        let mut hand = RandomInputs::new(ticks);
        for _ in 0..ticks {
            self.session.update(self.session.next_wake().unwrap(), &mut hand);
            self.recording.follow(&mut self.session);
        }
    }

    #[track_caller]
    fn wait_for(&self, condition: impl Fn(&Archive) -> bool) {
        let mut looks = (0..2000).map(|_| std::thread::sleep(Duration::from_millis(10)));
        assert!(looks.any(|()| condition(&self.archive)));
    }

    /// The first and last tick of each replay, all of which must be whole.
    fn finish(mut self) -> Vec<[Tick; 2]> {
        self.session.leave(self.session.next_wake().unwrap());
        self.recording.follow(&mut self.session);
        self.archive.finish();
        let span = |path: PathBuf| {
            let verdict = verify::<Sum>(&fs::read(path).unwrap()[..]).unwrap();
            assert_matches!(verdict.outcome, Outcome::Ok);
            [verdict.first_tick, verdict.last_good_tick]
        };
        self.recording.paths().into_iter().map(span).collect()
    }
}

#[test]
fn a_nearly_full_disk_closes_the_replay_and_room_starts_another() {
    let mut studio = Studio::new(Arc::new(Mutex::new(u64::MAX)));
    studio.play(120);
    studio.wait_for(|archive| archive.condition.queued_bytes.load(Ordering::Relaxed) == 0);
    *lock(&studio.disk) = 0;
    studio.wait_for(|archive| archive.problem().as_deref() == Some("the disk is nearly full"));
    studio.play(200);
    *lock(&studio.disk) = u64::MAX;
    studio.wait_for(|archive| archive.problem().is_none());
    studio.play(100);
    assert_eq!(studio.finish(), [[Tick(0), Tick(120)], [Tick(321), Tick(420)]]);
}

#[test]
fn a_disk_that_hangs_delays_no_tick_and_loses_none() {
    let disk = Arc::new(Mutex::new(u64::MAX));
    let hang = lock(&disk);
    let mut studio = Studio::new(disk.clone());
    studio.play(600);
    assert!(studio.recording.paths().is_empty());
    drop(hang);
    assert_eq!(studio.finish(), [[Tick(0), Tick(600)]]);
}

#[test]
fn past_the_queues_limit_a_replay_is_closed_and_another_follows() {
    let mut studio = Studio::new(Arc::new(Mutex::new(u64::MAX)));
    let condition = studio.archive.condition.clone();
    studio.play(60);
    condition.queued_bytes.fetch_add(MAX_QUEUED_BYTES + 1, Ordering::Relaxed);
    studio.play(70);
    assert_eq!(studio.archive.problem().as_deref(), Some("the disk is too slow"));
    condition.queued_bytes.fetch_sub(MAX_QUEUED_BYTES + 1, Ordering::Relaxed);
    studio.play(70);
    assert_eq!(studio.finish(), [[Tick(0), Tick(60)], [Tick(131), Tick(200)]]);
}
