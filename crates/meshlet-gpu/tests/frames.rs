//! The lives of objects across frames, and the validation log, on whichever Vulkan driver the loader finds.

use std::sync::Arc;

use meshlet_gpu::{
    Buffer, Commands, Device, DeviceOptions, Error, Image, ImageShape, Instance, Memory, Queue, ValidationLog, Work, vk,
};

const BYTES: u64 = 1 << 16;

/// Runs a test on a validated device, destroys that, and returns all that the layer said.
fn messages_of(test: impl FnOnce(&Arc<Device>, &mut Queue)) -> Vec<String> {
    let log = ValidationLog::default();
    let instance = Instance::new(None, Some(log.clone())).unwrap_or_else(|error| panic!("{error}"));
    let device = Device::new(&instance, DeviceOptions::default()).unwrap_or_else(|error| panic!("{error}"));
    test(&device, &mut Queue::new(&device).unwrap());
    assert!(Arc::into_inner(device).is_some(), "something still holds the device");
    drop(instance);
    log.take()
}

fn assert_silent(test: impl FnOnce(&Arc<Device>, &mut Queue)) {
    assert_eq!(messages_of(test), Vec::<String>::new());
}

fn buffer(device: &Arc<Device>, memory: Memory) -> Buffer {
    Buffer::new(device, "a test", BYTES, memory).unwrap()
}

/// Returns the frame's number.
fn submit(queue: &mut Queue, record: impl FnOnce(&mut Commands)) -> u64 {
    let frame = queue.submit(|commands| {
        record(commands);
        Ok::<_, Error>(commands.frame())
    });
    frame.unwrap()
}

#[test]
fn objects_dropped_while_recording_live_until_that_frame_is_complete() {
    assert_silent(|device, queue| {
        let result = buffer(device, Memory::Host);
        let before = device.allocated_bytes();
        let frame = submit(queue, |commands| {
            let shape = ImageShape { size: [128, 128], levels: 1, format: vk::Format::R8G8B8A8_UNORM };
            let usage =
                vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::SAMPLED;
            let image = Image::new(device, "a test", shape, usage).unwrap();
            let staged = Buffer::with_bytes(device, "a test", &[7; BYTES as usize]).unwrap();
            commands.transition(&[&image], vk::ImageLayout::UNDEFINED, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
            commands.copy_to_image(&staged, 0, &image, 0);
            commands.transition(&[&image], vk::ImageLayout::TRANSFER_DST_OPTIMAL, vk::ImageLayout::GENERAL);
            commands.copy_from_image(&image, &result);
            commands.barrier_for_host();
        });
        assert!(device.completed_frame() < frame && device.allocated_bytes() >= before + 2 * BYTES);
        queue.wait_idle().unwrap();
        assert_eq!((device.completed_frame(), device.allocated_bytes()), (frame, before));
        assert!(result.bytes().iter().all(|byte| *byte == 7));
    });
}

#[test]
fn an_object_outlives_the_last_frame_that_was_begun_before_it_was_dropped() {
    assert_silent(|device, queue| {
        let (before, shared) = (device.allocated_bytes(), buffer(device, Memory::Device));
        let frames = [1, 2].map(|word| {
            submit(queue, |commands| {
                commands.barrier(Work::Any);
                commands.fill(&shared, word);
            })
        });
        drop(shared);
        queue.wait_for_room().unwrap();
        assert_eq!((device.completed_frame(), device.allocated_bytes()), (frames[0], before + BYTES));
        queue.wait_idle().unwrap();
        assert_eq!((device.completed_frame(), device.allocated_bytes()), (frames[1], before));
    });
}

#[test]
fn what_a_failed_recording_dropped_is_free_for_the_next_try() {
    assert_silent(|device, queue| {
        device.set_memory_limit(device.allocated_bytes() + BYTES * 3 / 2);
        let old = buffer(device, Memory::Device);
        assert_eq!(device.free_bytes(), BYTES / 2);
        submit(queue, |commands| commands.fill(&old, 0));
        let replace = || Buffer::new(device, "another", BYTES, Memory::Device).map(drop);
        let failed = queue.submit(|_| {
            drop(old);
            replace()
        });
        assert!(matches!(failed, Err(Error::OutOfMemory { name: "another", bytes: BYTES })));
        queue.submit(|_| replace()).unwrap();
        let giant = Buffer::new(device, "a giant", u64::MAX, Memory::Device);
        assert!(matches!(giant, Err(Error::OutOfMemory { name: "a giant", .. })));
    });
}

#[test]
fn an_object_is_freed_at_once_while_no_frame_is_in_flight() {
    assert_silent(|device, _| {
        drop(buffer(device, Memory::Device));
        assert_eq!(device.allocated_bytes(), 0);
    });
}

#[test]
fn a_frame_that_is_split_runs_in_order() {
    assert_silent(|device, queue| {
        for splits in [5, 1, 9, 0] {
            let buffers: Vec<_> = (0..=splits).map(|_| buffer(device, Memory::Host)).collect();
            submit(queue, |commands| {
                commands.fill(&buffers[0], 0x0707_0707);
                for pair in buffers.windows(2) {
                    commands.split();
                    commands.barrier(Work::Any);
                    commands.copy(&pair[0], &pair[1], 0);
                }
                commands.barrier_for_host();
            });
            queue.wait_idle().unwrap();
            assert!(buffers[splits].bytes().iter().all(|byte| *byte == 7));
        }
    });
}

#[test]
fn a_device_can_be_dropped_with_a_frame_in_flight() {
    assert_silent(|device, queue| _ = submit(queue, |commands| commands.fill(&buffer(device, Memory::Device), 0)));
}

#[test]
fn the_log_hears_of_a_missing_barrier() {
    let copy_after_fill = |barrier: bool| {
        messages_of(|device, queue| {
            let (from, to) = (buffer(device, Memory::Device), buffer(device, Memory::Device));
            submit(queue, |commands| {
                commands.fill(&from, 1);
                if barrier {
                    commands.barrier(Work::Any);
                }
                commands.copy(&from, &to, 0);
            });
        })
    };
    assert_eq!(copy_after_fill(true), Vec::<String>::new());
    let messages = copy_after_fill(false);
    assert!(messages.iter().any(|message| message.contains("READ_AFTER_WRITE")), "{messages:?}");
}
