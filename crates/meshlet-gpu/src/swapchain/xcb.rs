//! An Xlib window under its XCB handles, for drivers such as SwiftShader that take no others.

use std::ffi::{c_char, c_int, c_void};
use std::num::NonZeroU32;
use std::ptr::NonNull;
use std::sync::Arc;

use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, WindowHandle,
    XcbDisplayHandle, XcbWindowHandle,
};

use super::Window;

const RTLD_LAZY: c_int = 1;

type GetConnection = unsafe extern "C" fn(display: *mut c_void) -> *mut c_void;

unsafe extern "C" {
    fn dlopen(file: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

struct XcbWindow {
    display: XcbDisplayHandle,
    window: XcbWindowHandle,
    _owner: Arc<dyn Window>,
}

/// `None` unless it is an Xlib window and the system has libX11-xcb.
pub(super) fn view(owner: Arc<dyn Window>) -> Option<Arc<dyn Window>> {
    let handles = (owner.display_handle().ok()?.as_raw(), owner.window_handle().ok()?.as_raw());
    let (RawDisplayHandle::Xlib(display), RawWindowHandle::Xlib(window)) = handles else { return None };
    // SAFETY: the library is never unloaded, this is its function's signature, and `owner` keeps the display open.
    let connection = unsafe {
        let library = NonNull::new(dlopen(c"libX11-xcb.so.1".as_ptr(), RTLD_LAZY))?;
        let function = NonNull::new(dlsym(library.as_ptr(), c"XGetXCBConnection".as_ptr()))?;
        std::mem::transmute::<*mut c_void, GetConnection>(function.as_ptr())(display.display?.as_ptr())
    };
    let display = XcbDisplayHandle::new(Some(NonNull::new(connection)?), display.screen);
    // X11's identifiers have 29 bits.
    let window = XcbWindowHandle::new(NonZeroU32::new(window.window as u32)?);
    #[allow(clippy::arc_with_non_send_sync, reason = "a surface holds its window in an `Arc`")]
    Some(Arc::new(XcbWindow { display, window, _owner: owner }))
}

impl HasDisplayHandle for XcbWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the connection is that of the owner's display.
        Ok(unsafe { DisplayHandle::borrow_raw(self.display.into()) })
    }
}

impl HasWindowHandle for XcbWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the window is the owner's.
        Ok(unsafe { WindowHandle::borrow_raw(self.window.into()) })
    }
}
