//! Watching a replay: any speed, single steps and seeking.

use super::{Certainty, EventId, Frame, NetworkStats, Notice};
use crate::replay::{Bookmark, Cursor, Header, ReplayError, is_being_recorded};
use crate::sim::{Entry, Simulation, Tick};
use crate::sync::lock;
use std::io::{BufReader, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

/// When there are this many keyframes every second one is dropped, so memory is bounded.
const MAX_KEYFRAMES: usize = 256;
const MAX_MARKS: usize = 4096;
/// The simulation time for one drawn frame. A replay that needs more plays slower than asked.
const FRAME_BUDGET: Duration = Duration::from_millis(25);

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// What a pass over the whole replay has found so far. It runs in the background.
#[non_exhaustive]
pub struct Survey<G: Simulation> {
    /// The last tick reached.
    pub last_tick: Tick,
    /// Whether that is the end.
    pub is_complete: bool,
    /// Why the replay stops early, if it does.
    pub problem: Option<String>,
    /// The first tick at which this build disagrees with the recording, if any.
    pub diverged_at: Option<Tick>,
    /// The events picked out for a timeline.
    pub marks: Vec<(Tick, G::Event)>,
    keyframes: Vec<Bookmark<G>>,
}

/// Plays a replay in time with the wall clock.
pub struct Playback<G: Simulation> {
    /// Whether time stands still.
    pub paused: bool,
    speed: f32,
    cursor: Cursor<G, Box<dyn Source>>,
    rules: Arc<G::Rules>,
    first_tick: Tick,
    survey: Arc<Mutex<Survey<G>>>,
    /// The states of the previous tick and the current one.
    shown: [Arc<G>; 2],
    /// How far the picture has moved from one to the other, in ticks.
    share: f32,
    drawn_at: Option<Instant>,
    is_at_end: bool,
    notices: Vec<Notice<G::Event>>,
    next_event: u64,
}

impl<G: Simulation> Playback<G> {
    /// The slowest and the fastest speed.
    pub const SPEEDS: std::ops::RangeInclusive<f32> = 0.25..=64.0;

    /// Opens a replay file. Events for which `is_mark` holds are listed in the [`Survey`].
    pub fn open(path: &Path, is_mark: fn(&G::Event) -> bool) -> Result<Self, ReplayError> {
        let open = || std::fs::File::open(path).map(BufReader::new);
        Self::start([Box::new(open()?), Box::new(open()?)], is_being_recorded(path), is_mark)
    }

    /// Plays a replay that is in memory.
    pub fn from_bytes(
        bytes: Arc<[u8]>,
        is_mark: fn(&G::Event) -> bool,
    ) -> Result<Self, ReplayError> {
        let open = || Box::new(std::io::Cursor::new(bytes.clone()));
        Self::start([open(), open()], false, is_mark)
    }

    fn start(
        [source, second_source]: [Box<dyn Source>; 2],
        is_being_recorded: bool,
        is_mark: fn(&G::Event) -> bool,
    ) -> Result<Self, ReplayError> {
        let (cursor, scout) = (Cursor::<G, _>::new(source)?, Cursor::new(second_source)?);
        let survey = Arc::new(Mutex::new(Survey {
            last_tick: cursor.tick(),
            is_complete: false,
            problem: None,
            diverged_at: None,
            marks: Vec::new(),
            keyframes: vec![cursor.bookmark()],
        }));
        let findings = Arc::downgrade(&survey);
        std::thread::Builder::new()
            .spawn(move || explore(scout, &findings, is_being_recorded, is_mark))?;
        let state = Arc::new(cursor.state().clone());
        Ok(Self {
            paused: false,
            speed: 1.0,
            rules: Arc::new(cursor.reader().rules().clone()),
            first_tick: cursor.tick(),
            cursor,
            survey,
            shown: [state.clone(), state],
            share: 1.0,
            drawn_at: None,
            is_at_end: false,
            notices: Vec::new(),
            next_event: 0,
        })
    }

    /// The replay's header.
    pub fn header(&self) -> &Header {
        self.cursor.reader().header()
    }

    /// The first tick that the replay holds.
    pub fn first_tick(&self) -> Tick {
        self.first_tick
    }

    /// The tick being shown.
    pub fn tick(&self) -> Tick {
        self.cursor.tick()
    }

    /// Whether playing has reached the end.
    pub fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    /// What is known of the whole replay. Hold it only briefly.
    pub fn survey(&self) -> MutexGuard<'_, Survey<G>> {
        lock(&self.survey)
    }

    /// The speed, where 1 is real time.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Sets the speed, within [`SPEEDS`](Self::SPEEDS).
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = speed.max(*Self::SPEEDS.start()).min(*Self::SPEEDS.end());
    }

    /// Goes to `tick`, or to the nearest one that the replay holds and the survey has reached.
    pub fn seek(&mut self, tick: Tick) {
        let survey = lock(&self.survey);
        let tick = tick.min(survey.last_tick).max(self.first_tick);
        let nearest = survey.keyframes.iter().rfind(|keyframe| keyframe.tick() <= tick);
        let on_the_way = |keyframe: &&Bookmark<G>| (keyframe.tick()..=tick).contains(&self.tick());
        if let Some(keyframe) = nearest.filter(|keyframe| !on_the_way(keyframe)) {
            self.is_at_end = self.cursor.return_to(keyframe).is_err();
        }
        drop(survey);
        while self.tick() < tick && self.step() {}
        self.notices.clear();
        let state = Arc::new(self.cursor.state().clone());
        (self.shown, self.share) = ([state.clone(), state], 1.0);
    }

    /// Moves on by the time since the last call, and returns what to draw.
    pub fn frame(&mut self) -> Frame<G> {
        let now = Instant::now();
        let elapsed = now - self.drawn_at.replace(now).unwrap_or(now);
        if !self.paused {
            self.share += elapsed.as_secs_f32().min(0.25) * self.speed * G::TICK_RATE as f32;
        }
        while self.share > 1.0 {
            let is_shown = self.share <= 3.0;
            if now.elapsed() > FRAME_BUDGET && !is_shown {
                self.share = 3.0;
            } else if self.step() {
                self.share -= 1.0;
                if is_shown {
                    self.shown = [self.shown[1].clone(), Arc::new(self.cursor.state().clone())];
                }
            } else {
                self.seek(self.tick());
            }
        }
        let empty = || (0..G::SEATS).map(|_| Entry::Empty).collect();
        Frame {
            rules: self.rules.clone(),
            roster: self.cursor.roster().clone(),
            seats: Vec::new(),
            mode: self.header().mode,
            is_offline: self.header().is_offline,
            tick: self.tick(),
            final_tick: self.tick(),
            entries: self.cursor.record().map_or_else(empty, |record| record.entries.clone()),
            waiting_for: Vec::new(),
            pings_ms: Vec::new(),
            network: NetworkStats::default(),
            states: self.shown.to_vec(),
            age: Duration::from_secs_f32(self.share / G::TICK_RATE as f32),
            past_lag: Duration::ZERO,
        }
    }

    /// The events of the ticks played since the last call. Seeking skips them.
    pub fn take_notices(&mut self) -> Vec<Notice<G::Event>> {
        std::mem::take(&mut self.notices)
    }

    fn step(&mut self) -> bool {
        let tick = self.tick() + 1;
        let events = if self.is_at_end { None } else { self.cursor.advance().ok().flatten() };
        self.is_at_end = events.is_none();
        for event in
            events.unwrap_or_default().iter().take(MAX_MARKS.saturating_sub(self.notices.len()))
        {
            self.next_event += 1;
            let id = EventId(self.next_event);
            self.notices.push(Notice {
                id,
                tick,
                event: event.clone(),
                certainty: Certainty::Certain,
            });
        }
        !self.is_at_end
    }
}

/// Runs through the replay until its end, or until nobody is watching.
fn explore<G: Simulation>(
    mut cursor: Cursor<G, Box<dyn Source>>,
    findings: &Weak<Mutex<Survey<G>>>,
    is_being_recorded: bool,
    is_mark: fn(&G::Event) -> bool,
) {
    let (mut spacing, mut steps) = (u64::from(G::TICK_RATE), 0_u64);
    while let Some(survey) = findings.upgrade() {
        let marks = cursor.advance().map(|events| {
            events.map(|events| {
                events.iter().filter(|event| is_mark(event)).cloned().collect::<Vec<_>>()
            })
        });
        let agrees = cursor.agrees();
        let mut survey = lock(&survey);
        let Ok(Some(marks)) = marks else {
            survey.problem = marks.err().map(|error| match error {
                ReplayError::CutShort if is_being_recorded => {
                    "it is still being recorded".to_owned()
                }
                error => error.to_string(),
            });
            survey.is_complete = true;
            return;
        };
        let (tick, room) = (cursor.tick(), MAX_MARKS - survey.marks.len());
        survey.last_tick = tick;
        survey.marks.extend(marks.into_iter().take(room).map(|event| (tick, event)));
        survey.diverged_at = survey.diverged_at.or((!agrees).then_some(tick));
        steps += 1;
        if steps.is_multiple_of(spacing) {
            survey.keyframes.push(cursor.bookmark());
            if survey.keyframes.len() > MAX_KEYFRAMES {
                survey.keyframes = survey.keyframes.drain(..).step_by(2).collect();
                spacing *= 2;
            }
        }
    }
}
