//! Running `holdout` as a user with an empty home.

use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_holdout");
pub const HEADLESS: &str = "--headless --bind 127.0.0.1 --port 0";
const PATIENCE: Duration = Duration::from_secs(30);

pub struct User(tempfile::TempDir);

pub struct Process {
    child: Child,
    lines: Receiver<String>,
    log: String,
}

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub out: String,
    pub log: String,
}

impl User {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("DISPLAY").env_remove("AGONES_SDK_HTTP_PORT");
        command
            .envs(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, self.0.path())));
        command
    }

    pub fn start(&self, words: &str) -> Process {
        Process::start(self.command(PROGRAM).args(words.split_whitespace()))
    }

    /// Runs a shell script, in which `holdout` is the program.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ended {
        let script = format!("holdout() {{ '{PROGRAM}' \"$@\"; }}; {script}");
        Process::start(self.command("sh").args(["-c", &script])).end()
    }

    pub fn run(&self, words: &str) -> Ended {
        self.start(words).end()
    }

    /// The result of a command that must succeed.
    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        self.run(&format!("{words} --json")).result()
    }
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (stderr, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), channel());
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines, log: String::new() }
    }

    /// Waits for a line on standard error, and returns what follows `text` in it.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            self.log += &format!("{line}\n");
            if let Some((_, rest)) = line.split_once(text) {
                return rest.to_owned();
            }
        }
        panic!("it never said {text:?}:\n{}", self.log)
    }

    /// With `--json`, the invite goes to standard error.
    #[track_caller]
    pub fn invite(&mut self) -> String {
        self.expect("holdout join ")
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", self.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn end(mut self) -> Ended {
        let mut out = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut out).unwrap();
        let status = self.child.wait().unwrap().code();
        Ended {
            status,
            out,
            log: self.lines.iter().fold(self.log.clone(), |log, line| log + &line + "\n"),
        }
    }
}

/// Dropping one is `kill -9`.
impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Ended {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub fn result(&self) -> Value {
        assert_eq!(self.status, Some(0), "{self:?}");
        self.json()
    }

    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert!(
            self.status == Some(2) && self.log.contains(cause) && !self.log.contains("panicked"),
            "{self:?}"
        );
    }
}

pub fn sleep_ms(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}

/// Runs a story for each mode at the same time, since they mostly wait.
pub fn in_every_mode(story: impl Fn(&str) + Sync) {
    std::thread::scope(|scope| {
        for mode in ["server", "rollback", "lockstep"] {
            std::thread::Builder::new()
                .name(mode.to_owned())
                .spawn_scoped(scope, || story(mode))
                .unwrap();
        }
    });
}
