//! Drives Chromium through the DevTools protocol, over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// Chromium reads from descriptor 3 and writes to 4. Its sandbox does not start as root.
const LAUNCH: &str = "exec timeout 300 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --remote-debugging-pipe --user-data-dir=\"$1\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub(super) struct Browser {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    tab: Option<Value>,
    calls: u64,
}

impl Browser {
    pub(super) fn start(profile: &Path) -> Result<Self> {
        let mut child = Command::new("sh")
            .args(["-c", LAUNCH, "sh"])
            .arg(profile)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        Ok(Self { child, input, output: BufReader::new(output), tab: None, calls: 0 })
    }

    /// An exception in the page fails the call during which it is thrown.
    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(tab) = &self.tab {
            request["sessionId"] = tab.clone();
        }
        write!(self.input, "{request}\0").context("cannot run chromium")?;
        loop {
            let mut bytes = Vec::new();
            self.output.read_until(0, &mut bytes)?;
            ensure!(bytes.pop() == Some(0), "chromium is missing, or has stopped");
            let mut message: Value = serde_json::from_slice(&bytes)?;
            ensure!(
                message["method"] != "Runtime.exceptionThrown" && message["error"].is_null(),
                "{message}"
            );
            if message["id"] == self.calls {
                return Ok(message["result"].take());
            }
        }
    }

    /// Opens a viewer in a new tab of a laptop's size, and waits until it is drawn.
    pub(super) fn open(&mut self, page: &Path, fragment: &str) -> Result<()> {
        self.tab = None;
        let target = self.call("Target.createTarget", json!({ "url": "about:blank" }))?;
        let tab = self.call(
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        )?;
        self.tab = Some(tab["sessionId"].clone());
        self.call("Runtime.enable", json!({}))?;
        self.call(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false }),
        )?;
        self.call(
            "Page.navigate",
            json!({ "url": format!("file://{}{fragment}", page.display()) }),
        )?;
        self.shows("body[data-ready]", "")
    }

    pub(super) fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let mut answer = self
            .call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }))?;
        ensure!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        Ok(answer["result"]["value"].take())
    }

    /// The centre point and the text of each matching element that is on screen, with nothing over it.
    fn visible(&mut self, selector: &str) -> Result<Vec<(f64, f64, String)>> {
        let script = format!(
            "[...document.querySelectorAll({})].flatMap(it => {{
                const box = it.getBoundingClientRect(), x = box.left + Math.min(box.width / 2, 150), y = box.top + box.height / 2;
                return it.contains(document.elementFromPoint(x, y)) ? [[x, y, it.textContent]] : [];
            }})",
            json!(selector)
        );
        Ok(serde_json::from_value(self.evaluate(&script)?)?)
    }

    fn find(&mut self, selector: &str, text: &str) -> Result<(f64, f64)> {
        for _ in 0..300 {
            if let Some(found) =
                self.visible(selector)?.iter().find(|element| element.2.contains(text))
            {
                return Ok((found.0, found.1));
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        anyhow::bail!("no `{selector}` shows `{text}`: {:?}", self.visible(selector)?)
    }

    /// Waits for a matching element with this text to be on screen.
    pub(super) fn shows(&mut self, selector: &str, text: &str) -> Result<()> {
        self.find(selector, text).map(drop)
    }

    pub(super) fn click(&mut self, selector: &str, text: &str) -> Result<()> {
        let (x, y) = self.find(selector, text)?;
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
            )?;
        }
        Ok(())
    }

    pub(super) fn press(&mut self, key: &str) -> Result<()> {
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key })).map(drop)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.tab = None;
        // Chromium may close the pipe before it answers.
        let _ = self.call("Browser.close", json!({}));
        let _ = self.child.wait();
    }
}
