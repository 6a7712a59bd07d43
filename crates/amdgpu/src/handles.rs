//! The small integers by which a process names kernel objects.

use std::collections::HashMap;

use rustix::io::{Errno, Result};

/// Objects by handle. Zero is never a handle.
pub(crate) struct Handles<T> {
    objects: HashMap<u32, T>,
    /// Mesa and libdrm index arrays by handle, so handles are reused and stay small.
    free: Vec<u32>,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { objects: HashMap::new(), free: Vec::new() }
    }
}

impl<T> Handles<T> {
    pub(crate) fn insert(&mut self, object: T) -> u32 {
        let handle = self.free.pop().unwrap_or(self.objects.len() as u32 + 1);
        self.objects.insert(handle, object);
        handle
    }

    pub(crate) fn get(&self, handle: u32) -> Result<&T> {
        self.objects.get(&handle).ok_or(Errno::NOENT)
    }

    pub(crate) fn get_mut(&mut self, handle: u32) -> Result<&mut T> {
        self.objects.get_mut(&handle).ok_or(Errno::NOENT)
    }

    pub(crate) fn remove(&mut self, handle: u32) -> Result<T> {
        let object = self.objects.remove(&handle).ok_or(Errno::INVAL)?;
        self.free.push(handle);
        Ok(object)
    }
}
