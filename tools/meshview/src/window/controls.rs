//! What the mouse and the keys mean.

use glam::DVec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, ModifiersState, NamedKey};
use winit::window::Window;

use super::navigation::Motion;
use super::switches::Switch;

/// The logical pixels of scrolling on a touchpad that count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;
/// The notches that a pinch to twice the size counts as.
const NOTCHES_PER_PINCH: f64 = 4.0;

pub enum Action {
    Move(Motion),
    Switch(Switch),
    Quit,
}

/// What is held down, and where the pointer was.
#[derive(Default)]
pub struct Controls {
    pointer: Option<DVec2>,
    button: Option<MouseButton>,
    modifiers: ModifiersState,
}

impl Controls {
    pub fn action(&mut self, event: &WindowEvent, window: &Window) -> Option<Action> {
        match *event {
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } if event.state.is_pressed() => {
                return self.key(&event.logical_key).filter(|_| !event.repeat);
            }
            WindowEvent::CursorMoved { position, .. } => {
                return self.drag(DVec2::new(position.x, position.y), window).map(Action::Move);
            }
            WindowEvent::MouseWheel { delta, .. } => {
                return Some(Action::Move(Motion::Zoom(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / window.scale_factor() / PIXELS_PER_NOTCH,
                })));
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => {
                return Some(Action::Move(Motion::Zoom(delta * NOTCHES_PER_PINCH)));
            }
            WindowEvent::MouseInput { state, button, .. } => self.button = state.is_pressed().then_some(button),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // The release may go to another window.
            WindowEvent::Focused(false) => self.button = None,
            _ => {}
        }
        None
    }

    fn drag(&mut self, to: DVec2, window: &Window) -> Option<Motion> {
        let heights = (to - self.pointer.replace(to)?) / f64::from(window.inner_size().height.max(1));
        match self.button? {
            MouseButton::Left if !self.modifiers.shift_key() => Some(Motion::Turn(heights)),
            MouseButton::Left | MouseButton::Right | MouseButton::Middle => Some(Motion::Pan(heights)),
            _ => None,
        }
    }

    fn key(&self, key: &Key) -> Option<Action> {
        // Those combinations are the desktop's.
        if self.modifiers.intersects(ModifiersState::CONTROL | ModifiersState::ALT | ModifiersState::SUPER) {
            return None;
        }
        Some(match key {
            Key::Named(NamedKey::Escape) => Action::Quit,
            Key::Named(NamedKey::Home) => Action::Move(Motion::Return),
            Key::Character(text) => match text.to_lowercase().as_str() {
                "q" => Action::Quit,
                "f" => Action::Move(Motion::Frame),
                "p" => Action::Switch(Switch::Path),
                "r" => Action::Switch(Switch::Raster),
                "v" => Action::Switch(Switch::View),
                "c" => Action::Switch(Switch::Culling),
                "o" => Action::Switch(Switch::Occlusion),
                "s" => Action::Switch(Switch::Shadows),
                "a" => Action::Switch(Switch::Antialiasing),
                _ => return None,
            },
            _ => return None,
        })
    }
}
