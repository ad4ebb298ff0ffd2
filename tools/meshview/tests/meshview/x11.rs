//! A virtual X11 display of the test's own, and the program's window on it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;

use crate::program::Folder;

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// A child that ends with the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets the server remove its socket.
        if let Ok(None) = self.0.try_wait() {
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
            let _ = self.0.wait();
        }
    }
}

/// A server without a window manager, so a window is at the top left and as large as it asks to be.
pub struct Display<'a> {
    folder: &'a Folder,
    pub name: String,
    _server: Process,
}

impl<'a> Display<'a> {
    pub fn start(folder: &'a Folder) -> Self {
        let mut command = Command::new("Xvfb");
        command.args("-displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset -nocursor -fbdir".split(' '));
        let child = command.arg(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(child.expect("this test needs Xvfb, which `cargo xtask test` supplies"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb did not start");
        Self { folder, name: format!(":{}", number.unwrap()), _server: server }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.folder.command(arguments);
        command.env("DISPLAY", &self.name);
        command
    }

    /// Runs the program, and gives its window the keyboard.
    pub fn open(&self, command: &mut Command) -> Window<'_> {
        let log = File::create(self.folder.path("stderr.txt")).unwrap();
        let mut window = Window {
            display: self,
            id: String::new(),
            program: Process(command.stdout(Stdio::null()).stderr(log).spawn().unwrap()),
        };
        window.id = window.wait_for("its first frame", |_| self.xdotool("search --onlyvisible --name GPU"));
        window.send("windowfocus --sync WINDOW");
        window
    }

    fn xdotool(&self, arguments: &str) -> Option<String> {
        let output = Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.name).output();
        let output = output.expect("this test needs xdotool, which `cargo xtask test` supplies");
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    }

    /// The screen's top left, from the XWD file that the server draws into.
    pub fn picture(&self, (width, height): (u32, u32)) -> RgbImage {
        let file = fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]);
        let (header_bytes, row_bytes, palette_bytes) = (field(0), field(12), 12 * field(19));
        let is_big_endian = field(7) == 1;
        RgbImage::from_fn(width, height, |x, y| {
            let bytes = *file[(header_bytes + palette_bytes + y * row_bytes + 4 * x) as usize..].first_chunk().unwrap();
            let [_, rgb @ ..] = if is_big_endian { bytes } else { u32::from_le_bytes(bytes).to_be_bytes() };
            rgb.into()
        })
    }
}

pub struct Window<'a> {
    pub display: &'a Display<'a>,
    pub id: String,
    program: Process,
}

impl Window<'_> {
    /// Runs xdotool commands, in which `WINDOW` stands for this one.
    pub fn send(&self, commands: &str) -> String {
        self.display
            .xdotool(&commands.replace("WINDOW", &self.id))
            .unwrap_or_else(|| panic!("{commands}: {}", self.log()))
    }

    /// Polls while the program runs.
    pub fn wait_for<T>(&mut self, what: &str, mut poll: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let is_running = self.program.0.try_wait().unwrap().is_none();
            if let Some(value) = poll(self) {
                return value;
            }
            assert!(is_running && start.elapsed() < PATIENCE, "the window never got to {what}: {}", self.log());
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    /// Waits until the screen's top left passes a test, and keeps the last picture that was tried.
    pub fn wait_for_picture(&mut self, what: &str, size: (u32, u32), mut passes: impl FnMut(&RgbImage) -> bool) {
        let (kept, mut last) =
            (Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{what}.png")), RgbImage::default());
        self.wait_for(what, |window| {
            let picture = window.display.picture(size);
            if picture != last {
                picture.save(&kept).unwrap();
                last = picture;
            }
            passes(&last).then_some(())
        });
    }

    pub fn wait_for_title(&mut self, part: &str) -> String {
        self.wait_for(part, |window| Some(window.send("getwindowname WINDOW")).filter(|title| title.contains(part)))
    }

    /// Waits until the program uses no processor time for ten polls in a row.
    pub fn wait_for_rest(&mut self) {
        let mut times = Vec::new();
        self.wait_for("rest", |window| {
            let status = fs::read_to_string(format!("/proc/{}/stat", window.program.0.id())).unwrap();
            let user_and_system = status.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
            times.push(user_and_system.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>());
            times.last_chunk::<10>().filter(|last| last[0] == last[9]).map(|_| ())
        });
    }

    /// Presses a key that must end the program with success, and returns its standard error.
    pub fn quit(mut self, key: &str) -> String {
        self.send(&format!("key {key}"));
        let status = self.wait_for("its end", |window| window.program.0.try_wait().unwrap());
        assert!(status.success(), "{status}: {}", self.log());
        self.log()
    }

    fn log(&self) -> String {
        fs::read_to_string(self.display.folder.path("stderr.txt")).unwrap()
    }
}
