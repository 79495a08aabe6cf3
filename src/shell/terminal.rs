//! Takes the terminal, and gives it back on every way out: return, panic or signal.

use std::io::{self, BufWriter, Stdout};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

static TAKEN: AtomicBool = AtomicBool::new(false);

/// Enough for a whole screen to go out in one write, which stops flicker.
const OUTPUT_BUFFER: usize = 1 << 16;

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    has_mouse: bool,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        restore_on_panic();
        #[cfg(unix)]
        restore_on_signals()?;
        let screen = Self { terminal: Self::blank_terminal()?, has_mouse: true };
        take()?;
        Ok(screen)
    }

    fn blank_terminal() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
        Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(OUTPUT_BUFFER, io::stdout())))
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        if !TAKEN.load(Ordering::SeqCst) {
            // A background thread panicked, and its message is on the screen.
            return Err(io::Error::other("the shell stopped after an internal error"));
        }
        self.terminal.draw(draw).map(drop)
    }

    /// Says whether the shell now has the mouse.
    pub fn toggle_mouse(&mut self) -> io::Result<bool> {
        self.has_mouse = !self.has_mouse;
        match self.has_mouse {
            true => execute!(io::stdout(), EnableMouseCapture).map(|()| true),
            false => execute!(io::stdout(), DisableMouseCapture).map(|()| false),
        }
    }

    /// Lends the terminal to the user's own editor.
    pub fn edit(&mut self, path: &Path, line: u32) -> io::Result<io::Result<()>> {
        restore();
        let outcome = run_editor(path, line);
        (self.terminal, self.has_mouse) = (Self::blank_terminal()?, true);
        take()?;
        Ok(outcome)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn take() -> io::Result<()> {
    TAKEN.store(true, Ordering::SeqCst);
    enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste, EnableMouseCapture)
}

fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        // The terminal may be gone, and then there is nobody to tell.
        let _ = execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
        let _ = disable_raw_mode();
    }
}

fn restore_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        report(panic);
    }));
}

/// On a thread of its own, because the main one may never return from reading a terminal that has hung up.
#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let meant_for_the_editor = signal == SIGINT && !TAKEN.load(Ordering::SeqCst);
            if !meant_for_the_editor {
                let _no_more_drawing = io::stdout().lock();
                restore();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
    Ok(())
}

fn run_editor(path: &Path, line: u32) -> io::Result<()> {
    let chosen = |variable| std::env::var(variable).ok().filter(|editor| !editor.trim().is_empty());
    let editor = chosen("VISUAL").or_else(|| chosen("EDITOR"));
    let editor = editor.ok_or_else(|| io::Error::other("set $EDITOR to your editor's command"))?;
    let mut words = editor.split_whitespace();
    let program = words.next().unwrap_or_default();
    let mut command = Command::new(program);
    command.args(words);
    let with_line = format!("{}:{line}", path.display());
    match Path::new(program).file_stem().and_then(|stem| stem.to_str()) {
        Some("code" | "codium") => command.arg("--goto").arg(with_line),
        Some("subl" | "zed" | "hx") => command.arg(with_line),
        _ => command.arg(format!("+{line}")).arg(path),
    };
    let status = command.status().map_err(|error| io::Error::other(format!("cannot run {program}: {error}")))?;
    status.success().then_some(()).ok_or_else(|| io::Error::other(format!("{program} ended with {status}")))
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// No input is known to make the shell panic, so the test runs itself in a pseudo-terminal, and panics there.
    #[test]
    fn a_panic_on_any_thread_gives_the_terminal_back_and_can_be_read() {
        const WHERE: &str = "SAYSO_TEST_PANICS_IN";
        if let Ok(place) = std::env::var(WHERE) {
            let mut screen = Screen::open().unwrap();
            screen.draw(|frame| frame.render_widget("workbench", frame.area())).unwrap();
            if place == "drawing" {
                screen.draw(|_| panic!("a bug in drawing")).unwrap();
            }
            std::thread::spawn(move || panic!("a bug in {place}")).join().unwrap_err();
            println!("{}", screen.draw(|_| {}).unwrap_err());
            // Only the hook can have restored it, since this drops nothing.
            std::process::exit(1);
        }
        for (place, last_words) in [("drawing", "FAILED"), ("checks", "stopped after an internal error")] {
            let pty = native_pty_system().openpty(PtySize { rows: 60, cols: 200, ..PtySize::default() }).unwrap();
            let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
            command.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
            command.env(WHERE, place);
            command.env("RUST_BACKTRACE", "0");
            let (mut child, mut output) = (pty.slave.spawn_command(command).unwrap(), Vec::new());
            drop(pty.slave);
            pty.master.try_clone_reader().unwrap().read_to_end(&mut output).unwrap();
            assert!(!child.wait().unwrap().success());
            assert!(String::from_utf8_lossy(&output).contains("workbench"));

            let mut emulator = vt100::Parser::new(60.try_into().unwrap(), 200.try_into().unwrap(), 0);
            emulator.process(&output);
            let (screen, text) = (emulator.screen(), emulator.screen().contents());
            assert!(text.contains(&format!("a bug in {place}")) && text.contains(last_words), "{text}");
            assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
            assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
            assert!(format!("{:?}", pty.master.get_termios().unwrap().local_flags).contains("ICANON"));
        }
    }
}
