//! What the mouse and the keys mean.

use std::collections::HashSet;

use glam::{DVec2, DVec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};
use winit::window::Window;

use super::navigation::Motion;
use super::switches::Switch;

/// The logical pixels of scrolling on a touchpad that count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;
/// The notches that a pinch to twice the size counts as.
const NOTCHES_PER_PINCH: f64 = 4.0;
/// The logical pixels that the pointer may slip during a click.
const SLIP: f64 = 3.0;
/// What one notch of the wheel, and holding Shift, multiply the speed by.
const SPEED_PER_NOTCH: f64 = 1.25;
const HURRY: f64 = 4.0;
pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.001..=1000.0;

/// By their places on the keyboard, whatever its layout, and in the camera's axes.
const FLYING_KEYS: [(KeyCode, DVec3); 6] = [
    (KeyCode::KeyW, DVec3::NEG_Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyS, DVec3::Z),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::KeyE, DVec3::Y),
];

#[derive(Clone, Copy)]
pub enum Action {
    Move(Motion),
    Switch(Switch),
    /// Selects what is at a place in the window.
    Pick(DVec2),
    /// Looks through one of the scene's cameras.
    Camera(usize),
    /// Plays or pauses.
    Play,
    ChooseFiles,
    Reload,
    CopyCommandLine,
    Quit,
}

struct Press {
    button: MouseButton,
    at: DVec2,
    is_drag: bool,
}

/// What is held down, where the pointer is, and how the camera answers.
pub struct Controls {
    /// Whether a drag turns the camera where it stands, and the wheel sets its speed.
    pub flies: bool,
    /// In heights of the view at its target, each second.
    pub speed: f64,
    pointer: Option<DVec2>,
    press: Option<Press>,
    keys: HashSet<KeyCode>,
    modifiers: ModifiersState,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            flies: false,
            speed: 1.0,
            pointer: None,
            press: None,
            keys: HashSet::new(),
            modifiers: Default::default(),
        }
    }
}

impl Controls {
    pub fn action(&mut self, event: &WindowEvent, window: &Window) -> Option<Action> {
        match *event {
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. }
                if !is_synthetic || !event.state.is_pressed() =>
            {
                return self.key(event);
            }
            WindowEvent::CursorMoved { position, .. } => {
                return self.drag(DVec2::new(position.x, position.y), window).map(Action::Move);
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / window.scale_factor() / PIXELS_PER_NOTCH,
                };
                if !self.flies {
                    return Some(Action::Move(Motion::Zoom(notches)));
                }
                self.speed = (self.speed * SPEED_PER_NOTCH.powf(notches)).clamp(*SPEEDS.start(), *SPEEDS.end());
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => {
                return Some(Action::Move(Motion::Zoom(delta * NOTCHES_PER_PINCH)));
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let press = self.pointer.filter(|_| state.is_pressed()).map(|at| Press { button, at, is_drag: false });
                let ended = std::mem::replace(&mut self.press, press).filter(|_| !state.is_pressed())?;
                return (ended.button == MouseButton::Left && !ended.is_drag).then_some(Action::Pick(ended.at));
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // The release may go to another window.
            WindowEvent::Focused(false) => (self.press, self.keys) = Default::default(),
            _ => {}
        }
        None
    }

    /// Where a drag began, or else where the pointer is.
    pub fn place(&self) -> DVec2 {
        self.press.as_ref().map(|press| press.at).or(self.pointer).unwrap_or_default()
    }

    /// How the held keys move the camera, in the unit of the speed.
    pub fn velocity(&self) -> DVec3 {
        let held = FLYING_KEYS.iter().filter(|(key, _)| self.keys.contains(key)).map(|(_, direction)| direction);
        held.sum::<DVec3>().normalize_or_zero() * self.speed * if self.modifiers.shift_key() { HURRY } else { 1.0 }
    }

    fn drag(&mut self, to: DVec2, window: &Window) -> Option<Motion> {
        let (from, press) = (self.pointer.replace(to)?, self.press.as_mut()?);
        let from = if press.is_drag { from } else { press.at };
        press.is_drag |= from.distance(to) > SLIP * window.scale_factor();
        let heights = (to - from) / f64::from(window.inner_size().height.max(1));
        match press.button {
            _ if !press.is_drag => None,
            MouseButton::Left if self.modifiers.shift_key() && !self.flies => Some(Motion::Pan(heights)),
            MouseButton::Left if self.flies => Some(Motion::Look(heights)),
            MouseButton::Left => Some(Motion::Turn(heights)),
            MouseButton::Right | MouseButton::Middle => Some(Motion::Pan(heights)),
            _ => None,
        }
    }

    fn key(&mut self, event: &KeyEvent) -> Option<Action> {
        let is_command = self.modifiers.intersects(ModifiersState::CONTROL | ModifiersState::SUPER);
        if let PhysicalKey::Code(code) = event.physical_key {
            if !event.state.is_pressed() {
                self.keys.remove(&code);
            } else if !is_command && FLYING_KEYS.iter().any(|(key, _)| *key == code) {
                self.keys.insert(code);
                return None;
            }
        }
        // Combinations with Alt are the desktop's.
        if !event.state.is_pressed() || event.repeat || self.modifiers.alt_key() {
            return None;
        }
        Some(match &event.logical_key {
            Key::Character(text) if is_command => match text.to_lowercase().as_str() {
                "o" => Action::ChooseFiles,
                "c" => Action::CopyCommandLine,
                "q" => Action::Quit,
                _ => return None,
            },
            Key::Named(NamedKey::Escape) => Action::Quit,
            Key::Named(NamedKey::Home) => Action::Move(Motion::Return),
            Key::Named(NamedKey::Space) => Action::Play,
            Key::Named(NamedKey::Tab) => Action::Switch(Switch::Panel),
            Key::Named(NamedKey::F5) => Action::Reload,
            Key::Character(text) => match text.to_lowercase().as_str() {
                "m" => {
                    self.flies ^= true;
                    return None;
                }
                "f" => Action::Move(Motion::Frame),
                "p" => Action::Switch(Switch::Path),
                "r" => Action::Switch(Switch::Raster),
                "v" => Action::Switch(Switch::View),
                "c" => Action::Switch(Switch::Culling),
                "o" => Action::Switch(Switch::Occlusion),
                "h" => Action::Switch(Switch::Shadows),
                "t" => Action::Switch(Switch::Antialiasing),
                "i" => Action::Switch(Switch::Inspect),
                "x" => Action::Switch(Switch::Split),
                other => Action::Camera(other.parse().ok()?),
            },
            _ => return None,
        })
    }
}
