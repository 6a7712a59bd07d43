//! Makes pages with the command, and opens them.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::ops::{Deref, DerefMut};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::browser::Browser;
use crate::conformance::harness::program;
use crate::outside::{output_of, project};

/// One way to use the viewer, after its name.
pub(super) type Use = (&'static str, fn(&mut User) -> Result<()>);

/// A working folder that holds `shaders`, and the viewer's own scenarios in `cases`.
pub(super) struct Pages {
    program: PathBuf,
    folder: TempDir,
    /// The address of each page by its arguments, so that the browsers share it.
    made: Mutex<HashMap<String, Slot>>,
}

/// It is locked while its page is being made.
type Slot = Arc<Mutex<Option<String>>>;

/// A `view --serve`, which ends when this is dropped.
pub(super) struct Server {
    child: Child,
    pub url: String,
}

impl Pages {
    pub(super) fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        symlink(project().join("shaders"), folder.path().join("shaders"))?;
        symlink(project().join("crates/xtask/material/viewer"), folder.path().join("cases"))?;
        Ok(Self { program: program()?, folder, made: Mutex::default() })
    }

    /// Arguments are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments.split(' ')).current_dir(&self.folder);
        command
    }

    /// Saves a file, unless the other browser's thread has.
    pub(super) fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let (_turn, path) = (self.made(), self.folder.path().join(name));
        if !path.exists() {
            std::fs::write(path, contents)?;
        }
        Ok(())
    }

    /// The first object that a command prints with `--json`.
    pub(super) fn json(&self, arguments: &str) -> Result<Value> {
        let output = self.command(arguments).arg("--json").output()?;
        let first = serde_json::Deserializer::from_slice(&output.stdout).into_iter().next();
        Ok(first.with_context(|| {
            format!("{arguments}: {}", String::from_utf8_lossy(&output.stderr))
        })??)
    }

    fn page(&self, arguments: &str) -> Result<String> {
        let slot = Arc::clone(self.made().entry(arguments.to_owned()).or_default());
        let mut slot = slot.lock().expect("no use panics");
        if let Some(url) = &*slot {
            return Ok(url.clone());
        }
        let page = tempfile::Builder::new().suffix(".html").tempfile_in(&self.folder)?.keep()?.1;
        output_of(self.command(&format!("view {arguments} -o")).arg(&page))?;
        Ok(slot.insert(format!("file://{}", page.display())).clone())
    }

    fn made(&self) -> MutexGuard<'_, HashMap<String, Slot>> {
        self.made.lock().expect("no use panics")
    }

    pub(super) fn serve(&self, arguments: &str) -> Result<Server> {
        let mut command = self.command(&format!("view {arguments} --serve --json"));
        let mut server =
            Server { child: command.stdout(Stdio::piped()).spawn()?, url: String::new() };
        let mut line = String::new();
        BufReader::new(server.child.stdout.take().context("no pipe")?).read_line(&mut line)?;
        let printed: Value = serde_json::from_str(&line).context("the server did not start")?;
        server.url = printed["url"].as_str().context("it printed no address")?.to_owned();
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(super) struct User<'a> {
    pub browser: Browser,
    pub pages: &'a Pages,
    /// Of a folder of cases that differ only in their data, every this many is opened.
    pub stride: usize,
}

impl User<'_> {
    /// Opens the page of `quadwave view` with these arguments. Anything from a `#` on is its address.
    pub(super) fn view(&mut self, request: &str) -> Result<()> {
        let (arguments, address) = request.split_at(request.find('#').unwrap_or(request.len()));
        self.browser.open(&(self.pages.page(arguments)? + address))
    }

    /// Waits for this wave, step and lane to be the chosen ones.
    pub(super) fn is_at(&mut self, wave: u64, step: u64, lane: u64) -> Result<()> {
        self.is_in(wave, lane)?;
        self.shows("#step", &format!("step {step},"))?;
        self.shows(&format!(".step[data-step='{step}'] .chosen .text"), "")
    }

    /// The same for any step.
    pub(super) fn is_in(&mut self, wave: u64, lane: u64) -> Result<()> {
        self.shows(&format!(".row.chosen .picked[data-lane='{lane}']"), "")?;
        self.wait(&format!("document.getElementById('wave').value === '{wave}'"))
    }
}

impl Deref for User<'_> {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl DerefMut for User<'_> {
    fn deref_mut(&mut self) -> &mut Browser {
        &mut self.browser
    }
}
