//! Drives Firefox through Marionette, on a loopback port that Firefox picks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::driver::Driver;

/// Firefox can resolve no name, so it reaches nothing but loopback.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("toolkit.legacyUserProfileCustomizations.stylesheets", true);
"#;

/// With its toolbars, a window cannot be as narrow as a phone.
const NO_TOOLBARS: &str = ":root, #browser, #tabbrowser-tabbox { min-width: 0 !important; } #navigator-toolbox { display: none !important; }";

/// WebDriver's codes for keys that type nothing.
const KEYS: [(&str, &str); 8] = [
    ("Enter", "\u{e006}"),
    ("Escape", "\u{e00c}"),
    ("End", "\u{e010}"),
    ("Home", "\u{e011}"),
    ("ArrowLeft", "\u{e012}"),
    ("ArrowUp", "\u{e013}"),
    ("ArrowRight", "\u{e014}"),
    ("ArrowDown", "\u{e015}"),
];

pub(super) struct Firefox {
    child: Child,
    socket: BufReader<TcpStream>,
    calls: u64,
}

impl Firefox {
    pub(super) fn start(profile: &Path) -> Result<Self> {
        std::fs::write(profile.join("user.js"), PREFERENCES)?;
        std::fs::create_dir(profile.join("chrome"))?;
        std::fs::write(profile.join("chrome/userChrome.css"), NO_TOOLBARS)?;
        let mut child = Command::new("timeout")
            .args(["900", "firefox-esr", "--headless", "--marionette", "--no-remote", "--profile"])
            .arg(profile)
            .env("HOME", profile)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let port: u16 = loop {
            let written = std::fs::read_to_string(profile.join("MarionetteActivePort"));
            match written.ok().and_then(|port| port.trim().parse().ok()) {
                Some(port) => break port,
                None if child.try_wait()?.is_some() => {
                    bail!("firefox-esr is missing, or has stopped")
                }
                None => std::thread::sleep(Duration::from_millis(50)),
            }
        };
        let socket = BufReader::new(TcpStream::connect((Ipv4Addr::LOCALHOST, port))?);
        let mut own = Self { child, socket, calls: 0 };
        own.receive().context("Firefox sent no greeting")?;
        own.call("WebDriver:NewSession", json!({ "timeouts": { "script": 300_000 } }))?;
        Ok(own)
    }

    /// A message is its length, a colon and its JSON.
    fn receive(&mut self) -> Result<Value> {
        let mut length = Vec::new();
        self.socket.read_until(b':', &mut length)?;
        ensure!(length.pop() == Some(b':'), "Firefox has stopped");
        let mut message = vec![0; String::from_utf8(length)?.parse()?];
        self.socket.read_exact(&mut message)?;
        Ok(serde_json::from_slice(&message)?)
    }

    fn call(&mut self, command: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let request = json!([0, self.calls, command, params]).to_string();
        self.socket.get_mut().write_all(format!("{}:{request}", request.len()).as_bytes())?;
        let mut answer = self.receive()?;
        ensure!(answer[2].is_null(), "{command} {params}: {}", answer[2]["message"]);
        Ok(answer[3].take())
    }

    fn act(&mut self, device: &str, actions: Value) -> Result<()> {
        let source = json!({ "type": device, "id": device, "actions": actions });
        self.call("WebDriver:PerformActions", json!({ "actions": [source] })).map(drop)
    }
}

impl Driver for Firefox {
    fn navigate(&mut self, url: &str) -> Result<()> {
        self.call("WebDriver:Navigate", json!({ "url": url })).map(drop)
    }

    fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let script = json!({ "script": format!("return ({expression});"), "args": [] });
        Ok(self.call("WebDriver:ExecuteScript", script)?["value"].take())
    }

    fn resize(&mut self, (width, height): (u32, u32)) -> Result<()> {
        let frame = self.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]")?;
        let (across, down): (u32, u32) = serde_json::from_value(frame)?;
        let window = json!({ "width": width + across, "height": height + down });
        self.call("WebDriver:SetWindowRect", window).map(drop)
    }

    fn click(&mut self, (x, y): (f64, f64)) -> Result<()> {
        let to = json!({ "type": "pointerMove", "x": x.round(), "y": y.round() });
        let [down, up] =
            ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        self.act("pointer", json!([to, down, up]))
    }

    fn press(&mut self, key: &str) -> Result<()> {
        let value = KEYS.iter().find(|(name, _)| *name == key).map_or(key, |(_, code)| code);
        self.act(
            "key",
            json!(["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": value }))),
        )
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        // Firefox may close the socket before it answers.
        let _ = self.call("Marionette:Quit", json!({ "flags": ["eForceQuit"] }));
        let _ = self.child.wait();
    }
}
