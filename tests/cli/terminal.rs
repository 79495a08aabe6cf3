//! Runs the binary in a real pseudo-terminal, and reads its screen.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(120);

pub struct Terminal {
    master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
}

impl Terminal {
    /// An 80x24 terminal that runs `sayso` in a folder.
    pub fn start(folder: &Path, arguments: &[&str], environment: &[(&str, &str)]) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_sayso"));
        command.args(arguments);
        command.cwd(folder);
        command.env("TERM", "xterm-256color");
        ["NO_COLOR", "VISUAL", "EDITOR"].iter().for_each(|name| command.env_remove(name));
        environment.iter().for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command).unwrap();
        let mut reader = pty.master.try_clone_reader().unwrap();
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut bytes)
                && sender.send(bytes[..length].to_vec()).is_ok()
            {}
        });
        let keyboard = pty.master.take_writer().unwrap();
        let emulator = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
        Self { master: pty.master, child, keyboard, output, emulator }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn hit(&mut self, name: &str) -> &mut Self {
        self.press(key(name))
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + DEADLINE;
        while !holds(self.screen()) {
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(bytes) => self.emulator.process(&bytes),
                Err(error) => panic!("{error} before {what}:\n{}", rows(self.screen()).join("\n")),
            }
        }
        self
    }

    #[track_caller]
    pub fn see(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("{text:?} appeared"), |screen| find(screen, text).is_some())
    }

    #[track_caller]
    pub fn see_no(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("{text:?} went"), |screen| find(screen, text).is_none())
    }

    /// Presses a mouse button (0 is the left one, 65 the wheel downwards) on some text.
    #[track_caller]
    pub fn mouse(&mut self, button: u8, text: &str) -> &mut Self {
        let (row, column) = find(self.see(text).screen(), text).unwrap();
        self.press(&format!("\x1b[<{button};{};{}M", column + 1, row + 1))
    }

    pub fn resize(&mut self, rows: u16, cols: u16) -> &mut Self {
        self.emulator.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let id = self.child.process_id().unwrap();
        assert!(
            std::process::Command::new("sh").arg("-c").arg(format!("kill -{name} {id}")).status().unwrap().success()
        );
        self
    }

    /// Waits for the end, and checks that the terminal is as it was found.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        loop {
            match self.output.recv_timeout(DEADLINE) {
                Ok(bytes) => self.emulator.process(&bytes),
                Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => break,
                Err(_) => panic!("it did not end:\n{}", rows(self.screen()).join("\n")),
            }
        }
        let screen = self.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        let modes = format!("{:?}", self.master.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON"), "still in raw mode: {modes}");
        self.child.wait().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

/// What a terminal sends for a key.
pub fn key(name: &str) -> &'static str {
    match name {
        "F1" => "\x1bOP",
        "F2" => "\x1bOQ",
        "F3" => "\x1bOR",
        "F4" => "\x1bOS",
        "F5" => "\x1b[15~",
        "F6" => "\x1b[17~",
        "End" => "\x1b[F",
        "Enter" => "\r",
        "Tab" => "\t",
        "Ctrl-Q" => "\x11",
        "Ctrl-S" => "\x13",
        "Ctrl-U" => "\x15",
        "Ctrl-Z" => "\x1a",
        _ => panic!("no key is called {name}"),
    }
}

fn rows(screen: &vt100::Screen) -> Vec<String> {
    screen.rows(0, screen.size().1.get()).collect()
}

/// The row and column of some text, where no wide character stands before it.
pub fn find(screen: &vt100::Screen, text: &str) -> Option<(u16, u16)> {
    let in_row = |(row, line): (u16, String)| Some((row, line[..line.find(text)?].chars().count() as u16));
    (0..).zip(rows(screen)).find_map(in_row)
}
