//! DRM sync objects, which hold Vulkan's fences and semaphores.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::fence::Fence;
use crate::notifier::lock;

/// A place for one fence, or for a timeline of fences at rising points. Point 0 means the latest
/// fence, whichever kind the object is.
#[derive(Default)]
pub(crate) struct Syncobj(Mutex<State>);

/// Receives the fence for a point as soon as one is submitted, and keeps it through a later reset.
pub(crate) type FenceSlot = Arc<OnceLock<Fence>>;

#[derive(Default)]
struct State {
    /// By rising value. Each fence includes those before it. A binary object has the one value 0.
    points: VecDeque<Point>,
    watchers: Vec<Watcher>,
}

struct Point {
    value: u64,
    fence: Fence,
}

struct Watcher {
    point: u64,
    slot: Weak<OnceLock<Fence>>,
}

fn find(points: &VecDeque<Point>, value: u64) -> Option<Fence> {
    let point = match value {
        0 => points.back(),
        _ => points.get(points.partition_point(|point| point.value < value)),
    };
    point.map(|point| point.fence.clone())
}

impl Syncobj {
    /// The fence that signals `point`, unless none has been submitted.
    pub(crate) fn fence(&self, point: u64) -> Option<Fence> {
        find(&lock(&self.0).points, point)
    }

    /// A slot that has the fence for `point`, or will get it.
    pub(crate) fn watch(&self, point: u64) -> FenceSlot {
        let mut state = lock(&self.0);
        if let Some(fence) = find(&state.points, point) {
            return Arc::new(fence.into());
        }
        let slot = FenceSlot::default();
        state.watchers.retain(|watcher| watcher.slot.strong_count() > 0);
        state.watchers.push(Watcher { point, slot: Arc::downgrade(&slot) });
        slot
    }

    /// Adds a point to the timeline or, for point 0, replaces the contents. As in the kernel, a
    /// point below the last counts as the last.
    pub(crate) fn add(&self, mut value: u64, mut fence: Fence) {
        let State { points, watchers } = &mut *lock(&self.0);
        if value == 0 {
            points.clear();
        }
        if let Some(last) = points.back() {
            value = value.max(last.value);
            fence.merge(&last.fence);
        }
        points.push_back(Point { value, fence });
        // The last signalled point stands for all earlier ones.
        while points.get(1).is_some_and(|point| point.fence.is_signalled()) {
            points.pop_front();
        }
        watchers.retain(|watcher| match (watcher.slot.upgrade(), find(points, watcher.point)) {
            (Some(slot), Some(fence)) => {
                slot.get_or_init(|| fence);
                false
            }
            (slot, _) => slot.is_some(),
        });
    }

    pub(crate) fn reset(&self) {
        lock(&self.0).points.clear();
    }

    pub(crate) fn last_submitted(&self) -> u64 {
        lock(&self.0).points.back().map_or(0, |point| point.value)
    }

    pub(crate) fn last_signalled(&self) -> u64 {
        let state = lock(&self.0);
        let signalled = state.points.iter().take_while(|point| point.fence.is_signalled());
        signalled.last().map_or(0, |point| point.value)
    }
}
