//! What a browser must be able to do.

use anyhow::Result;
use serde_json::Value;

pub(super) trait Driver: Send {
    /// Loads a page, and waits for its document.
    fn navigate(&mut self, url: &str) -> Result<()>;

    /// The value of an expression or, if that is a promise, its result.
    fn evaluate(&mut self, expression: &str) -> Result<Value>;

    /// Sets the size of the page's window in CSS pixels.
    fn resize(&mut self, size: (u32, u32)) -> Result<()>;

    fn click(&mut self, point: (f64, f64)) -> Result<()>;

    /// `key` is named as in a `KeyboardEvent`.
    fn press(&mut self, key: &str) -> Result<()>;
}
