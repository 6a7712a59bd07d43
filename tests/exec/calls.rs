//! The calls that the preloaded library forwards.

use std::fs;
use std::io::{Seek, SeekFrom};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;

use quadwave_amdgpu::Errno;
use quadwave_amdgpu::uapi::*;

use crate::driver::*;
use crate::harness::{assert_mentions, inside};

fn errno<T>(result: std::io::Result<T>) -> Option<Errno> {
    Errno::from_io_error(&result.err()?)
}

#[test]
fn the_program_sees_one_gpu() {
    let outcome = inside(&["--target", "gfx1201"], 2, || {
        let names = fs::read_dir("/dev/dri").unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(Vec::from_iter(names), ["renderD128"]);
        let copy = open_node().try_clone().unwrap();
        for status in [copy.metadata().unwrap(), fs::metadata("/dev/dri/renderD128").unwrap()] {
            assert!(status.file_type().is_char_device() && status.rdev() == 226 << 8 | 128);
        }
        let device = fs::canonicalize("/sys/class/drm/renderD128/device").unwrap();
        assert_eq!(device, Path::new("/sys/dev/char/226:128/device"));
        assert_eq!(fs::read_to_string(device.join("device")).unwrap(), "0x7550\n");
        assert!(fs::read_link(device.join("subsystem")).unwrap().ends_with("pci"));
    });
    assert_mentions(&outcome.stderr, &["opened the GPU, but no process submitted work"]);
}

#[test]
fn bad_pointers_and_descriptors_fail_only_their_call() {
    inside(&[], 0, || {
        let driver = Driver::open();
        let node = &driver.node;
        static READ_ONLY: GetCap = GetCap { capability: CAP_PRIME, value: 0 };
        for address in [0, 8, u64::MAX, address_of(&READ_ONLY)] {
            assert_eq!(errno(call_at(node, command::GET_CAP, 16, address)), Some(Errno::FAULT));
        }
        let info = Info { answer: 16, answer_size: 4, query: INFO_ACCEL_WORKING, operands: [0; 4] };
        assert_eq!(errno(call::<()>(node, command::INFO, info)), Some(Errno::FAULT));
        for (descriptor, expected) in [(-1, Errno::BADF), (1, Errno::INVAL)] {
            let request = PrimeHandle { handle: 0, flags: 0, descriptor };
            assert_eq!(
                errno(call::<()>(node, command::PRIME_FD_TO_HANDLE, request)),
                Some(expected)
            );
        }
        assert_eq!(errno(map(node, 1 << 40)), Some(Errno::INVAL));
        std::io::Write::write_all(&mut &*node, b"not a call").unwrap();
        driver.run(&write_data(BASE, 7)).unwrap();
        assert_eq!(driver.words[0].load(SeqCst), 7);
    });
}

#[test]
fn a_sync_file_is_readable_once_the_host_releases_the_queue() {
    inside(&[], 0, || {
        let driver = Driver::open();
        let fence =
            driver.submit(&[wait_for_word(BASE, 1), write_data(BASE + 4, 2)].concat()).unwrap();
        let request = FenceToHandle { fence, what: FENCE_TO_SYNC_FILE, padding: 0 };
        let sync_file = adopt(call(&driver.node, command::FENCE_TO_HANDLE, request).unwrap());
        assert!(!is_readable(&sync_file, 20));
        driver.words[0].store(1, SeqCst);
        assert!(is_readable(&sync_file, 60_000));
        assert_eq!(driver.words[1].load(SeqCst), 2);
    });
}

#[test]
fn an_exported_buffer_outlives_its_node_and_no_longer() {
    inside(&[], 2, || {
        let Driver { node, handle, words, .. } = Driver::open();
        let PrimeHandle { descriptor, .. } =
            call(&node, command::PRIME_HANDLE_TO_FD, [handle, 0, 0]).unwrap();
        let mut exported = adopt(descriptor);
        drop(node);
        words[5].store(55, SeqCst);
        assert_eq!(exported.seek(SeekFrom::End(0)).unwrap(), SIZE);
        assert_eq!(map(&exported, 0).unwrap()[5].load(SeqCst), 55);

        let observer = open_node();
        let usage = || {
            let mut usage = 0_u64;
            let answer = (&raw mut usage).expose_provenance() as u64;
            let info = Info { answer, answer_size: 8, query: INFO_GTT_USAGE, operands: [0; 4] };
            call::<()>(&observer, command::INFO, info).unwrap();
            usage
        };
        assert_eq!(usage(), SIZE);
        drop(exported);
        crate::harness::eventually(|| usage() == 0);
    });
}

#[test]
fn a_missing_feature_is_named_once() {
    let outcome = inside(&[], 3, || {
        let driver = Driver::open();
        for _ in 0..3 {
            assert!(call::<()>(&driver.node, command::USERQ, [0_u64; 3]).is_err());
        }
        driver.run(&write_data(BASE, 1)).unwrap();
    });
    assert_eq!(outcome.stderr.matches("USERQ").count(), 1);
}
