//! Uses the viewer in a real browser, and sees only what is on screen.

mod chromium;
mod driver;
mod firefox;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use self::chromium::Chromium;
use self::driver::Driver;
use self::firefox::Firefox;

pub(crate) const BROWSERS: [&str; 2] = ["Chromium", "Firefox"];
pub(crate) const LAPTOP: (u32, u32) = (1280, 720);

/// How long a page may take to show something, on a machine that is busy with other work.
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct Browser {
    /// Dropped first, since it writes to its profile.
    driver: Box<dyn Driver>,
    _profile: TempDir,
}

impl Browser {
    /// Starts one of [`BROWSERS`] with a window of a [laptop's](LAPTOP) size.
    pub(crate) fn start(name: &str) -> Result<Self> {
        let profile = tempfile::tempdir()?;
        let driver: Box<dyn Driver> = match name {
            "Firefox" => Box::new(Firefox::start(profile.path())?),
            _ => Box::new(Chromium::start(profile.path())?),
        };
        let mut browser = Self { driver, _profile: profile };
        browser.resize(LAPTOP)?;
        Ok(browser)
    }

    pub(crate) fn resize(&mut self, size: (u32, u32)) -> Result<()> {
        self.driver.resize(size)?;
        self.wait(&format!("innerWidth === {} && innerHeight === {}", size.0, size.1))
    }

    /// Loads a page afresh, and waits until it is drawn.
    pub(crate) fn open(&mut self, url: &str) -> Result<()> {
        // An address that differs only after the `#` would not load anything.
        let shown = self.evaluate("location.href.split('#')[0]")?;
        if shown.as_str() == url.split('#').next() {
            self.driver.navigate("about:blank")?;
        }
        // The old page must not be taken for the new one.
        self.evaluate("delete document.body?.dataset.ready")?;
        self.driver.navigate(url)?;
        self.settle()
    }

    /// Loads the present address again, once the page has written it.
    pub(crate) fn reload(&mut self) -> Result<()> {
        let url =
            self.evaluate("new Promise((done) => setTimeout(() => done(location.href), 250))")?;
        self.open(url.as_str().context("the page has no address")?)
    }

    pub(crate) fn evaluate(&mut self, expression: &str) -> Result<Value> {
        self.driver.evaluate(expression)
    }

    fn poll<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let start = Instant::now();
        loop {
            match attempt(self)? {
                None if start.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(20)),
                found => return Ok(found),
            }
        }
    }

    /// Waits for an expression to be true.
    pub(crate) fn wait(&mut self, condition: &str) -> Result<()> {
        let held = self.poll(|own| Ok((own.evaluate(condition)? == true).then_some(())))?;
        held.with_context(|| format!("`{condition}` is never true"))
    }

    /// Waits for the page to draw what its address names, and fails if its script has thrown.
    pub(crate) fn settle(&mut self) -> Result<()> {
        self.wait("document.querySelector('body[data-ready], body[data-fault]') !== null")?;
        let fault = self.evaluate("document.body.dataset.fault ?? null")?;
        ensure!(fault.is_null(), "the page threw {fault}");
        Ok(())
    }

    /// A point in, and the text of, each matching element that is on screen with nothing over it.
    fn visible(&mut self, selector: &str) -> Result<Vec<(f64, f64, String)>> {
        let script = format!(
            "[...document.querySelectorAll({})].flatMap(it => {{
                const box = it.getClientRects()[0];
                const [x, y] = box ? [box.left + Math.min(box.width / 2, 150), box.top + Math.min(box.height / 2, 10)] : [-1, -1];
                return it.contains(document.elementFromPoint(x, y)) ? [[x, y, it.textContent]] : [];
            }})",
            json!(selector)
        );
        Ok(serde_json::from_value(self.evaluate(&script)?)?)
    }

    /// The text of each matching element that is on screen now.
    pub(crate) fn texts(&mut self, selector: &str) -> Result<Vec<String>> {
        Ok(self.visible(selector)?.into_iter().map(|(_, _, text)| text).collect())
    }

    fn find(&mut self, selector: &str, text: &str) -> Result<(f64, f64)> {
        let found = self.poll(|own| {
            own.settle()?;
            Ok(own.visible(selector)?.into_iter().find(|element| element.2.contains(text)))
        })?;
        match found {
            Some((x, y, _)) => Ok((x, y)),
            None => bail!("no `{selector}` shows `{text}`: {:?}", self.texts(selector)?),
        }
    }

    /// Waits for a matching element with this text to be on screen.
    pub(crate) fn shows(&mut self, selector: &str, text: &str) -> Result<()> {
        self.find(selector, text).map(drop)
    }

    pub(crate) fn click(&mut self, selector: &str, text: &str) -> Result<()> {
        let point = self.find(selector, text)?;
        self.driver.click(point)?;
        self.settle()
    }

    /// Clicks the middle of a pixel of the picture, which must be in view and large enough to hit.
    pub(crate) fn click_pixel(&mut self, (x, y): (u32, u32)) -> Result<()> {
        let script = format!(
            "((canvas, box = canvas.getBoundingClientRect(), {{ zoom, left, top }} = canvas.dataset) =>
                [box.left + Number(left) + {x}.5 * zoom, box.top + Number(top) + {y}.5 * zoom]
            )(document.getElementById('picture'))"
        );
        let point = serde_json::from_value(self.evaluate(&script)?)?;
        self.driver.click(point)?;
        self.settle()
    }

    pub(crate) fn press(&mut self, key: &str) -> Result<()> {
        self.driver.press(key)?;
        self.settle()
    }

    /// Picks an option of a list, which keeps the focus as it does for a user.
    pub(crate) fn select(&mut self, id: &str, value: &str) -> Result<()> {
        self.evaluate(&format!(
            "((list) => (list.focus(), list.value = '{value}', list.dispatchEvent(new Event('change'))))
                (document.getElementById('{id}'))"
        ))?;
        self.settle()
    }
}
