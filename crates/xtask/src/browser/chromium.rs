//! Drives Chromium through the DevTools protocol, over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::driver::Driver;

/// Chromium reads from descriptor 3 and writes to 4. Its sandbox does not start as root. It can
/// resolve no name, so it reaches nothing but loopback.
const LAUNCH: &str = "exec timeout 900 chromium --headless --no-sandbox --disable-gpu \
    --disable-background-networking --disable-component-update --no-proxy-server \
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
    --remote-debugging-pipe --user-data-dir=\"$1\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub(super) struct Chromium {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    tab: Option<Value>,
    calls: u64,
}

impl Chromium {
    pub(super) fn start(profile: &Path) -> Result<Self> {
        let mut child = Command::new("sh")
            .args(["-c", LAUNCH, "sh"])
            .arg(profile)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let mut own = Self { child, input, output: BufReader::new(output), tab: None, calls: 0 };
        let target = own.call("Target.createTarget", json!({ "url": "about:blank" }))?;
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        own.tab = Some(own.call("Target.attachToTarget", attach)?["sessionId"].take());
        Ok(own)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(tab) = &self.tab {
            request["sessionId"] = tab.clone();
        }
        self.input.write_all(format!("{request}\0").as_bytes()).context("cannot run chromium")?;
        loop {
            let mut bytes = Vec::new();
            self.output.read_until(0, &mut bytes)?;
            ensure!(bytes.pop() == Some(0), "chromium is missing, or has stopped");
            let mut message: Value = serde_json::from_slice(&bytes)?;
            ensure!(message["error"].is_null(), "{method}: {message}");
            if message["id"] == self.calls {
                return Ok(message["result"].take());
            }
        }
    }
}

impl Driver for Chromium {
    fn navigate(&mut self, url: &str) -> Result<()> {
        self.call("Page.navigate", json!({ "url": url })).map(drop)
    }

    fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let params =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.call("Runtime.evaluate", params)?;
        ensure!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        Ok(answer["result"]["value"].take())
    }

    fn resize(&mut self, (width, height): (u32, u32)) -> Result<()> {
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics).map(drop)
    }

    fn click(&mut self, (x, y): (f64, f64)) -> Result<()> {
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event)?;
        }
        Ok(())
    }

    fn press(&mut self, key: &str) -> Result<()> {
        // A control acts on an arrow only if the event has its code.
        let arrows = ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"];
        let code = arrows.iter().position(|arrow| *arrow == key).map_or(0, |index| 37 + index);
        let event = json!({ "type": "keyDown", "key": key, "windowsVirtualKeyCode": code });
        self.call("Input.dispatchKeyEvent", event).map(drop)
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.tab = None;
        // Chromium may close the pipe before it answers.
        let _ = self.call("Browser.close", json!({}));
        let _ = self.child.wait();
    }
}
