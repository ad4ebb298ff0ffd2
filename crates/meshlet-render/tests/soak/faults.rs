//! A Vulkan loader that passes calls on to the system's, and makes a chosen one fail.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use meshlet_render::ash::{Entry, StaticFn};
use meshlet_render::gpu::{DeviceOptions, Instance, ValidationLog, vk};

use crate::support::rig::Rig;

/// What goes wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// One call that makes something finds no memory.
    Shortage,
    /// One shader finds none.
    NoShader,
    /// One call that ends or submits a command buffer finds no memory.
    Refusal,
    /// A call that can report a lost device does, and so does every later one.
    Loss,
}

/// The fault, and how many of the calls that it could strike will pass before it does. Negative once it has struck.
static PLAN: Mutex<Option<(Fault, i64)>> = Mutex::new(None);
// SAFETY: loads the system's Vulkan loader, for good.
static SYSTEM: LazyLock<Entry> = LazyLock::new(|| unsafe { Entry::load() }.unwrap());

/// Keeps the program's other tests waiting, since the plan and the heap are shared.
pub fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An instance whose calls can fail.
pub fn instance(log: &ValidationLog) -> Arc<Instance> {
    disarm();
    // SAFETY: the function answers as the system's does, or with one of the same signature.
    let entry = unsafe { Entry::from_static_fn(StaticFn { get_instance_proc_addr }) };
    Instance::with_entry(entry, None, Some(log.clone())).unwrap()
}

/// A renderer on one.
pub fn rig() -> Rig {
    let log = ValidationLog::default();
    Rig::on(&instance(&log), log, DeviceOptions::default())
}

pub fn arm(fault: Fault, calls_before: i64) {
    *PLAN.lock().unwrap() = Some((fault, calls_before));
}

/// Returns whether the fault has struck.
pub fn disarm() -> bool {
    PLAN.lock().unwrap().take().is_some_and(|(_, left)| left < 0)
}

fn strike(faults: &[Fault]) -> Option<vk::Result> {
    let mut plan = PLAN.lock().unwrap();
    let (fault, left) = plan.as_mut().filter(|(fault, _)| faults.contains(fault))?;
    *left -= 1;
    match fault {
        Fault::Loss => (*left < 0).then_some(vk::Result::ERROR_DEVICE_LOST),
        _ => (*left == -1).then_some(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
    }
}

type Function = unsafe extern "system" fn();
type Pointer = *mut c_void;

/// Defines `hook`, which gives a stand-in for each of these functions. With `waits`, a failing call is passed on too,
/// since nothing is pending on a device that is really lost.
macro_rules! hooks {
    ($($name:literal ($($argument:ident: $kind:ty),*) $($fault:ident)|+ $(, $waits:ident)?;)*) => {
        fn hook(name: &CStr, real: Function) -> Function {
            $(if name == $name {
                type Own = unsafe extern "system" fn($($kind),*) -> vk::Result;
                // The latest device's, since each instance loads the layer afresh.
                static REAL: Mutex<Option<Function>> = Mutex::new(None);
                unsafe extern "system" fn stand_in($($argument: $kind),*) -> vk::Result {
                    let function = REAL.lock().unwrap().unwrap();
                    // SAFETY: this is the function's signature, and these are its caller's arguments.
                    let real = || unsafe { transmute::<Function, Own>(function)($($argument),*) };
                    let failure = strike(&[$(Fault::$fault),+]);
                    $(let $waits = real(); let real = || $waits;)?
                    failure.unwrap_or_else(real)
                }
                *REAL.lock().unwrap() = Some(real);
                // SAFETY: the caller turns it back into its own type.
                return unsafe { transmute::<Own, Function>(stand_in) };
            })*
            real
        }
    };
}

hooks! {
    c"vkAllocateMemory" (device: Pointer, info: Pointer, callbacks: Pointer, made: Pointer) Shortage;
    c"vkCreateBuffer" (device: Pointer, info: Pointer, callbacks: Pointer, made: Pointer) Shortage;
    c"vkCreateImage" (device: Pointer, info: Pointer, callbacks: Pointer, made: Pointer) Shortage;
    c"vkCreateImageView" (device: Pointer, info: Pointer, callbacks: Pointer, made: Pointer) Shortage;
    c"vkCreateSampler" (device: Pointer, info: Pointer, callbacks: Pointer, made: Pointer) Shortage;
    c"vkCreateDescriptorPool" (device: Pointer, info: Pointer, callbacks: Pointer, made: Pointer) Shortage;
    c"vkCreateQueryPool" (device: Pointer, info: Pointer, callbacks: Pointer, made: Pointer) Shortage;
    c"vkCreateShaderModule" (device: Pointer, info: Pointer, callbacks: Pointer, made: Pointer) NoShader;
    c"vkEndCommandBuffer" (buffer: Pointer) Refusal;
    c"vkQueueSubmit" (queue: Pointer, count: u32, infos: Pointer, fence: u64) Refusal | Loss;
    c"vkQueueWaitIdle" (queue: Pointer) Loss, waits;
    c"vkWaitForFences" (device: Pointer, count: u32, fences: Pointer, all: u32, timeout: u64) Loss, waits;
    c"vkGetQueryPoolResults"
        (device: Pointer, pool: u64, first: u32, count: u32, size: usize, data: Pointer, stride: u64, flags: u32) Loss;
}

static GET_DEVICE_PROC_ADDR: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();

unsafe extern "system" fn get_instance_proc_addr(instance: vk::Instance, name: *const c_char) -> Option<Function> {
    type Lookup = vk::PFN_vkGetDeviceProcAddr;
    // SAFETY: the arguments are the caller's, and the name says what type the function has.
    unsafe {
        let real = SYSTEM.get_instance_proc_addr(instance, name)?;
        if CStr::from_ptr(name) != c"vkGetDeviceProcAddr" {
            return Some(real);
        }
        GET_DEVICE_PROC_ADDR.get_or_init(|| transmute::<Function, Lookup>(real));
        Some(transmute::<Lookup, Function>(get_device_proc_addr))
    }
}

unsafe extern "system" fn get_device_proc_addr(device: vk::Device, name: *const c_char) -> Option<Function> {
    // SAFETY: the arguments are the caller's.
    unsafe { Some(hook(CStr::from_ptr(name), GET_DEVICE_PROC_ADDR.wait()(device, name)?)) }
}
