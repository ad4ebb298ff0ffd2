//! egui's share of the window: the events that are meant for it, and its frames.

use std::time::Instant;

use egui::{Context, Order, Pos2, Theme, Ui, ViewportId};
use meshlet_gpu::OverlayFrame;
use winit::event::{ElementState, WindowEvent};
use winit::keyboard::{Key, NamedKey};
use winit::window::Window;

pub struct Gui {
    state: egui_winit::State,
    /// Whether the pointer is on the panel or on something that floats over the picture.
    is_pointed_at: bool,
    /// When egui wants another frame.
    pub deadline: Option<Instant>,
}

impl Gui {
    pub fn new(window: &Window, max_texture_side: u32) -> Self {
        let context = Context::default();
        context.set_theme(Theme::Dark);
        let (scale, side) = (window.scale_factor() as f32, max_texture_side as usize);
        let state = egui_winit::State::new(context, ViewportId::ROOT, window, Some(scale), None, Some(side));
        Self { state, is_pointed_at: false, deadline: None }
    }

    pub fn pixels_per_point(&self, window: &Window) -> f32 {
        egui_winit::pixels_per_point(self.state.egui_ctx(), window)
    }

    /// Passes on an event, and returns whether it was for egui alone. The panel is to the right of the picture.
    pub fn takes(&mut self, window: &Window, event: &WindowEvent, picture_width: u32) -> bool {
        let context = self.state.egui_ctx();
        let is_taken = match event {
            // It would cause itself again.
            WindowEvent::RedrawRequested => return false,
            WindowEvent::CursorMoved { position, .. } => {
                let point = Pos2::new(position.x as f32, position.y as f32) / self.pixels_per_point(window);
                let is_floating = context.layer_id_at(point).is_some_and(|layer| layer.order != Order::Background);
                let is_pointed_at = is_floating || position.x >= picture_width.into();
                let was_pointed_at = std::mem::replace(&mut self.is_pointed_at, is_pointed_at);
                // Moving over the picture costs no frame.
                if !is_pointed_at
                    && !was_pointed_at
                    && self.state.is_pointer_in_window()
                    && !context.egui_is_using_pointer()
                {
                    return false;
                }
                false
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. }
            | WindowEvent::MouseWheel { .. }
            | WindowEvent::PinchGesture { .. } => self.is_pointed_at,
            WindowEvent::KeyboardInput { event, .. } => {
                // Unless a number is being typed, Tab is the viewer's.
                let is_typing = context.egui_wants_keyboard_input();
                if !is_typing && event.logical_key == Key::Named(NamedKey::Tab) {
                    return false;
                }
                is_typing && event.state.is_pressed()
            }
            _ => false,
        };
        if self.state.on_window_event(window, event).repaint {
            window.request_redraw();
        }
        is_taken
    }

    pub fn run(&mut self, window: &Window, show: impl FnMut(&mut Ui)) -> OverlayFrame {
        let context = self.state.egui_ctx().clone();
        let output = context.run_ui(self.state.take_egui_input(window), show);
        self.state.handle_platform_output(window, output.platform_output);
        let root = output.viewport_output.get(&ViewportId::ROOT);
        self.deadline = root.and_then(|root| Instant::now().checked_add(root.repaint_delay));
        OverlayFrame {
            primitives: context.tessellate(output.shapes, output.pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
        }
    }
}
